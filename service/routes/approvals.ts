import * as z from "zod";
import type { Json } from "../../language/json.ts";
import { admitted } from "../../runner/engine/decisions.ts";
import { Refusal } from "../refusal.ts";
import { approvalSchema, runSchema, viewOf } from "../views.ts";
import { parameter, type Route, route } from "./route.ts";
import { asConflict } from "./runs.ts";

const PAGE = 200;
const scopes = ["agent:approve", "agent:run", "agent:control"] as const;

const list = route({
  id: "listApprovals",
  method: "GET",
  path: "/v1/approvals",
  summary: "List the open questions that the caller may decide. Pass `next` as `before` until it is null.",
  scopes,
  query: z.strictObject({ workflow: z.string().optional(), before: z.coerce.number().int().optional() }),
  answer: z.object({
    approvals: z.array(
      approvalSchema
        .extend({ run_id: z.string(), workflow: z.string(), user: z.string() })
        .meta({ id: "OpenApproval" }),
    ),
    next: z.int().nullable(),
  }),
  async handle({ permissions, dispatcher: { runs } }, { query }) {
    const page = await runs.store.served.list({ ...query, isAsking: true }, PAGE);
    const approvals: object[] = [];
    for (const run of page) {
      const rights = await permissions.onRun(run);
      const stored = await runs.store.requests.approvals(run.id);
      const own = stored
        .filter(({ verdict, question }) => !verdict && rights.decide(question))
        .map(({ id }) => id);
      if (own.length === 0) continue;
      for (const { kind = "approval", ...approval } of (await runs.result(run.id)).approvals)
        if (own.includes(approval.id))
          approvals.push({ ...approval, kind, run_id: run.id, workflow: run.workflow, user: run.user });
    }
    return Response.json({ approvals, next: page[PAGE - 1]?.number ?? null });
  },
});

const decide = route({
  id: "decideApproval",
  method: "POST",
  path: "/v1/approvals/:id",
  summary: "Approve or reject, and continue the run. Only the first decision counts.",
  scopes,
  body: z.strictObject({
    decision: z.enum(["approved", "rejected"]).meta({ id: "Decision" }),
    comment: z.string().optional().describe("A note for the run, or the answer to an agent's question."),
    values: z
      .record(z.string(), z.unknown())
      .optional()
      .describe("The form's fields, or the tool's arguments to change."),
  }),
  answer: runSchema,
  async handle(exchange, { body: { decision, comment = "", values } }) {
    const { http, caller, permissions, dispatcher } = exchange;
    const { runs } = dispatcher;
    const id = parameter(exchange, "id");
    const run = await runs.store.served.find((await runs.runOf(id)) ?? "");
    const approval = run && (await runs.store.requests.approvals(run.id)).find((one) => one.id === id);
    const rights = run && (await permissions.onRun(run));
    if (!run || !approval || !rights?.decide(approval.question)) {
      if (approval && rights?.read) throw new Refusal("forbidden", `You may not decide approval ${id}.`);
      throw new Refusal("not_found", `There is no approval ${id}.`);
    }
    try {
      if (!approval.verdict)
        admitted(approval, { decision, comment, values: values as Json, by: caller.user });
    } catch (error) {
      throw new Refusal("invalid_input", (error as Error).message);
    }
    dispatcher.refuseIfBusy(run);
    const result = await dispatcher
      .work(run, () => runs.decide(id, decision, comment, values as Json, caller.user))
      .catch(asConflict);
    return http.json(viewOf(run, result, rights));
  },
});

export const approvalRoutes: Route[] = [list, decide];
