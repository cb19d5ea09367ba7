/** What a caller is shown of a run. A step's values and a model's words may not have passed the guardrails. */
import * as z from "zod";
import type { ErrorCode } from "../language/error-codes.ts";
import type { JsonObject } from "../language/json.ts";
import type { RunError, RunEvent } from "../protocol/events.ts";
import type { RunResult } from "../protocol/results.ts";
import type { ServedRun } from "../runner/store/served.ts";
import { finalAgents } from "./final-agents.ts";
import type { RunRights } from "./permissions.ts";

export const approvalSchema = z
  .looseObject({
    id: z.string(),
    step: z.string(),
    kind: z.enum(["approval", "tool", "input", "pause", "repeat"]).meta({ id: "ApprovalKind" }),
    message: z
      .string()
      .optional()
      .describe("Only for those who may decide or observe, like the fields below."),
    form: z.unknown().optional().describe("A JSON Schema for the `values` of a decision."),
    values: z.unknown().optional().describe("The values as they stand."),
    expires_at: z.int().optional().describe("It counts as rejected from then on. In epoch milliseconds."),
    approvers: z.array(z.string()).optional(),
  })
  .meta({ id: "Approval" });

export const runStatus = z
  .enum(["running", "waiting", "completed", "failed", "cancelled"])
  .meta({ id: "RunStatus" });

export const summarySchema = z
  .object({
    run_id: z.string(),
    workflow: z.string(),
    version: z.int(),
    user: z.string(),
    session: z.string(),
    status: runStatus,
    started_at: z.string(),
  })
  .meta({ id: "RunSummary" });

export const runSchema = summarySchema
  .extend({
    output: z.unknown().optional(),
    error: z
      .looseObject({ code: z.string(), message: z.string(), step: z.string().optional() })
      .meta({ id: "RunError" })
      .nullable()
      .optional(),
    steps: z
      .array(
        z.object({ id: z.string(), status: z.string(), signal: z.string().nullable() }).meta({ id: "Step" }),
      )
      .optional(),
    approvals: z.array(approvalSchema).optional(),
    usage: z
      .object({ input_tokens: z.int(), output_tokens: z.int(), total_tokens: z.int(), cost: z.number() })
      .optional(),
    mock: z.boolean().optional().describe("The mock model gave at least one answer."),
  })
  .meta({ id: "Run" });

export type RunView = z.infer<typeof runSchema>;

/** Their messages are the engine's own words throughout. */
const PLAIN_ERRORS: ErrorCode[] = ["cancelled", "budget_exceeded"];

function errorFor(error: RunError, { observe }: RunRights): RunView["error"] {
  if (observe) return { ...error };
  const { code, step, message } = error;
  const where = step === undefined ? "The run" : `The step "${step}"`;
  const plain = `${where} failed with ${code}. The cause is in the run's trace.`;
  return { code, step, message: PLAIN_ERRORS.includes(code) ? message : plain };
}

export function summaryOf({
  id,
  workflow,
  version,
  user,
  session,
  status,
  startedAt,
}: Omit<ServedRun, "number">): RunView {
  const shown = status === "interrupted" ? "running" : status;
  return {
    run_id: id,
    workflow,
    version,
    user,
    session,
    status: shown,
    started_at: new Date(startedAt).toISOString(),
  };
}

export function viewOf(run: Omit<ServedRun, "number">, result: RunResult, rights: RunRights): RunView {
  const { output, error, steps, approvals, usage, mock } = result;
  // A result that waits for no one is that of a run which is still at work.
  const status = result.status === "waiting" && approvals.length === 0 ? "running" : result.status;
  const summary = summaryOf({ ...run, status });
  if (!rights.read) return summary;
  return {
    ...summary,
    output,
    error: error && errorFor(error, rights),
    steps,
    approvals: approvals.map(({ kind = "approval", ...approval }) =>
      rights.observe || rights.decide({ kind, ...approval })
        ? { kind, ...approval }
        : { id: approval.id, step: approval.step, kind },
    ),
    usage,
    mock,
  };
}

export type CallerEvent =
  | { type: "step.started"; step: string }
  | { type: "step.finished"; step: string; status: string }
  | { type: "text.delta"; text: string }
  /** The text so far is void: its call failed, and is tried again or given up. */
  | { type: "text.reset" };

/** Passes on the progress of the workflow's own steps, and the text of its final agents. */
export function callerEvents(
  spec: JsonObject,
  send: (event: CallerEvent) => void,
): (event: RunEvent) => void {
  const streamed = finalAgents(spec);
  let hasText = false;
  return (event) => {
    if (!("key" in event) || event.key.includes("/")) return;
    const { step } = event;
    if (event.type === "step.started") send({ type: event.type, step });
    if (hasText && (event.type === "call.started" || (event.type === "step.finished" && event.error))) {
      hasText = false;
      send({ type: "text.reset" });
    }
    if (event.type === "step.finished") send({ type: event.type, step, status: event.status });
    if (event.type === "text.delta" && streamed.has(step)) {
      hasText = true;
      send({ type: event.type, text: event.text });
    }
  };
}
