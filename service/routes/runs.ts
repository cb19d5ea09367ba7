import * as z from "zod";
import type { Json } from "../../language/json.ts";
import { UserError } from "../../language/problems.ts";
import { isLive } from "../../protocol/run-state.ts";
import { Refusal } from "../refusal.ts";
import { type RunView, runSchema, runStatus, summaryOf, summarySchema, viewOf } from "../views.ts";
import { type Exchange, parameter, type Route, route } from "./route.ts";
import { label, prepare, runToEnd } from "./starting.ts";
import { eventStream } from "./streams.ts";
import { StoreUnavailable } from "../../runner/store/database.ts";
import { startUnattended } from "../admission.ts";

const EVENTS = "text/event-stream";

function answer({ http }: Exchange, view: RunView): Response {
  return http.json(view, view.status === "running" ? 202 : 200);
}

/** The runner says why a run cannot take a request, in words that suit the caller. */
export function asConflict(error: unknown): never {
  const isConflict = error instanceof UserError && !(error instanceof StoreUnavailable);
  throw isConflict ? new Refusal("conflict", error.message) : error;
}

const start = route({
  id: "startRun",
  method: "POST",
  path: "/v1/workflows/:name/runs",
  summary: "Run a workflow. The run goes on if the client leaves.",
  scopes: ["agent:run"],
  startsRun: true,
  body: z.strictObject({
    input: z.unknown().optional(),
    session: label.optional().describe("Continues a conversation of the caller's."),
    stream: z.boolean().optional().describe("Answer with server-sent events."),
    wait: z.boolean().optional().describe("With `false`, answer 202 as soon as the run is stored."),
  }),
  answer: runSchema,
  media: EVENTS,
  async handle(exchange, { body: { input, session, stream, wait = true } }) {
    const workflow = exchange.permissions.workflow(parameter(exchange, "name"), "use");
    const started = await prepare(exchange, workflow, { input: input as Json, session });
    const { run } = started;
    if (stream) {
      return eventStream(exchange, async (send) => {
        const onStored = (): void => send(summaryOf(run), "run");
        send(
          await runToEnd(exchange, started, { onStored, onEvent: (event) => send(event, event.type) }),
          "result",
        );
      });
    }
    if (wait) return answer(exchange, await runToEnd(exchange, started));
    await startUnattended(exchange.dispatcher, started);
    return answer(exchange, summaryOf(run));
  },
});

const list = route({
  id: "listRuns",
  method: "GET",
  path: "/v1/runs",
  summary: "List the runs that the caller may read, newest first. Pass `next` as `before` until it is null.",
  scopes: ["agent:run", "agent:observe"],
  query: z.strictObject({
    workflow: z.string().optional(),
    session: z.string().optional(),
    status: runStatus.optional(),
    before: z.coerce.number().int().optional(),
    limit: z.coerce.number().int().min(1).max(500).optional(),
  }),
  answer: z.object({ runs: z.array(summarySchema), next: z.int().nullable() }),
  async handle({ http, caller, permissions, dispatcher }, { query: { limit = 50, ...filter } }) {
    const user = permissions.has("agent:observe") ? undefined : caller.user;
    const page = await dispatcher.runs.store.served.list({ ...filter, user }, limit);
    const runs: RunView[] = [];
    for (const run of page) if ((await permissions.onRun(run)).read) runs.push(summaryOf(run));
    return http.json({ runs, next: page[limit - 1]?.number ?? null });
  },
});

const read = route({
  id: "getRun",
  method: "GET",
  path: "/v1/runs/:id",
  summary: "Read a run's status and result.",
  scopes: ["agent:run", "agent:observe"],
  answer: runSchema,
  async handle(exchange) {
    const { run, rights } = await exchange.permissions.run(parameter(exchange, "id"), "read");
    return exchange.http.json(viewOf(run, await exchange.dispatcher.runs.result(run.id), rights));
  },
});

const follow = route({
  id: "followRun",
  method: "GET",
  path: "/v1/runs/:id/events",
  summary: "Follow a run from now until it ends or waits. The last event is its result.",
  scopes: ["agent:run", "agent:observe"],
  media: EVENTS,
  async handle(exchange) {
    const { http, permissions, dispatcher } = exchange;
    const { run, rights } = await permissions.run(parameter(exchange, "id"), "read");
    const snapshot = await dispatcher.runs.store.snapshot(run.id);
    return eventStream(exchange, async (send) => {
      send(summaryOf(run), "run");
      const result = await dispatcher.listening(
        run.id,
        snapshot,
        (event) => send(event, event.type),
        () => dispatcher.settled(run.id, http.req.raw.signal),
      );
      send(viewOf(run, result, rights), "result");
    });
  },
});

const trace = route({
  id: "getTrace",
  method: "GET",
  path: "/v1/runs/:id/trace",
  summary: "Read all of a run's events, masked.",
  scopes: ["agent:observe"],
  answer: z.object({ events: z.array(z.looseObject({ type: z.string(), at: z.int() })) }),
  async handle(exchange) {
    const { run } = await exchange.permissions.run(parameter(exchange, "id"), "observe");
    return Response.json({ events: await exchange.dispatcher.runs.trace(run.id) });
  },
});

const cancel = route({
  id: "cancelRun",
  method: "POST",
  path: "/v1/runs/:id/cancel",
  summary: "End a run and its requests.",
  scopes: ["agent:run", "agent:control"],
  answer: runSchema,
  async handle(exchange) {
    const { run, rights } = await exchange.permissions.run(parameter(exchange, "id"), "cancel");
    return answer(exchange, viewOf(run, await exchange.dispatcher.cancel(run), rights));
  },
});

const CONTROLS = [
  ["pause", "Stop a run's agent before its next turn."],
  ["resume", "Let a paused agent go on."],
  ["steer", "Tell a run's agent something before its next turn. A paused one goes on."],
  ["abort", "End a run's agent by its `aborted` route."],
] as const;

const controls = CONTROLS.map(([action, summary]) =>
  route({
    id: `${action}Run`,
    method: "POST",
    path: `/v1/runs/:id/${action}`,
    summary,
    scopes: ["agent:control"],
    body: z.strictObject({ message: action === "steer" ? z.string().min(1) : z.string().optional() }),
    answer: runSchema,
    async handle(exchange, { body: { message } }) {
      const { dispatcher, permissions, caller } = exchange;
      const { runs } = dispatcher;
      const { run, rights } = await permissions.run(parameter(exchange, "id"), "control");
      if (!isLive(run.status)) throw new Refusal("conflict", `Run ${run.id} is over: it is ${run.status}.`);
      // What stops an agent is never refused for want of room.
      if (action === "resume" || action === "steer") dispatcher.refuseIfBusy(run);
      const result = await dispatcher
        .work(run, () =>
          action === "resume"
            ? runs.resume(run.id, caller.user)
            : runs.control(run.id, action, message, caller.user),
        )
        .catch(asConflict);
      return result ? answer(exchange, viewOf(run, result, rights)) : exchange.http.json(summaryOf(run), 202);
    },
  }),
);

export const runRoutes: Route[] = [start, list, read, follow, trace, cancel, ...controls];
