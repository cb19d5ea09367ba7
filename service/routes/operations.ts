import * as z from "zod";
import { ENDINGS, WINDOW_NAMES } from "../../protocol/operations.ts";
import { activityOf } from "../operations/activity.ts";
import { trafficOf } from "../operations/figures.ts";
import { summarySchema } from "../views.ts";
import { type Exchange, parameter, type Route, route } from "./route.ts";

const scopes = ["agent:observe"] as const;
const workflow = z
  .string()
  .optional()
  .describe("Without it, every deployed workflow that the caller manages.");
const time = z.int().describe("In epoch milliseconds.");

function managed({ permissions }: Exchange, named: string | undefined): string[] {
  const workflows =
    named === undefined ? permissions.workflows("manage") : [permissions.workflow(named, "manage")];
  return workflows.map(({ name }) => name);
}

const figures = z
  .object({
    requests: z.int(),
    completed: z.int(),
    failed: z.int(),
    cancelled: z.int(),
    success_rate: z.number().nullable(),
    p50_ms: z.int().nullable(),
    p95_ms: z.int().nullable(),
    p99_ms: z.int().nullable(),
    tokens: z.int(),
    cost: z.number(),
  })
  .meta({ id: "TrafficFigures" });

const traffic = route({
  id: "getTraffic",
  method: "GET",
  path: "/v1/traffic",
  summary: "Read requests, success rate, latency, tokens and cost: in all, over time and by version.",
  scopes,
  query: z.strictObject({ workflow, window: z.enum(WINDOW_NAMES).optional() }),
  answer: z.object({
    window: z.enum(WINDOW_NAMES),
    total: figures,
    points: z.array(figures.extend({ at: time })),
    versions: z.array(figures.extend({ workflow: z.string(), version: z.int() })),
  }),
  async handle(exchange, { query }) {
    const { dispatcher } = exchange;
    const workflows = managed(exchange, query.workflow);
    await dispatcher.traffic.flush();
    return Response.json(await trafficOf(dispatcher.runs.store.traffic, workflows, query.window ?? "24h"));
  },
});

const rollouts = route({
  id: "listRollouts",
  method: "GET",
  path: "/v1/rollouts",
  summary: "List the latest changes in what is served, newest first.",
  scopes,
  query: z.strictObject({ workflow }),
  answer: z.object({
    rollouts: z.array(
      z.object({
        workflow: z.string(),
        at: time,
        version: z.int().nullable(),
        canary: z.object({ version: z.int(), weight: z.number() }).nullable(),
      }),
    ),
  }),
  handle: async (exchange, { query }) =>
    Response.json({
      rollouts: await exchange.dispatcher.runs.store.rollouts.list(managed(exchange, query.workflow)),
    }),
});

const glance = summarySchema
  .omit({ session: true })
  .extend({
    input: z.string(),
    outcome: z.string().optional(),
    agent: z.enum(["free", "paused"]).optional(),
  })
  .meta({ id: "RunGlance" });

const activity = route({
  id: "getActivity",
  method: "GET",
  path: "/v1/activity",
  summary: "List the newest unfinished and ended runs, with the start of their input and outcome, masked.",
  scopes,
  query: z.strictObject({ workflow, ending: z.enum(ENDINGS).optional() }),
  answer: z.object({ live: z.array(glance), more_live: z.boolean(), ended: z.array(glance) }),
  handle: async (exchange, { query }) =>
    Response.json(
      await activityOf(exchange.dispatcher.runs.store, managed(exchange, query.workflow), query.ending),
    ),
});

const snapshot = route({
  id: "getSnapshot",
  method: "GET",
  path: "/v1/runs/:id/snapshot",
  summary: "Read the published workflow that a run started from, which a fork compares with its own text.",
  scopes,
  answer: z.object({ snapshot: z.looseObject({}) }),
  async handle(exchange) {
    const { run } = await exchange.permissions.run(parameter(exchange, "id"), "observe");
    return Response.json({ snapshot: await exchange.dispatcher.runs.store.snapshot(run.id) });
  },
});

const logs = route({
  id: "getLogs",
  method: "GET",
  path: "/v1/logs",
  summary: "Read the end of the log of the process that answers, the oldest line first.",
  scopes: ["logs:read"],
  answer: z.object({ lines: z.array(z.object({ at: time, text: z.string() })) }),
  handle: ({ recentLog: { lines } }) => Response.json({ lines }),
});

export const operationRoutes: Route[] = [traffic, rollouts, activity, snapshot, logs];
