/** What the ways to start a run have in common. */
import * as z from "zod";
import { toText } from "../../language/json.ts";
import type { DeployedWorkflow } from "../../runner/versions/deployed.ts";
import { admit, type RunRequest, type Started } from "../admission.ts";
import { type CallerEvent, type RunView, viewOf } from "../views.ts";
import { type Exchange, validated } from "./route.ts";

export const label = z
  .string()
  .min(1)
  .max(200)
  .regex(/^\P{Cc}*$/u, "It cannot hold control characters");

/** Reads the headers that every way takes, and names the run in the answer's. */
export async function prepare(
  exchange: Exchange,
  workflow: DeployedWorkflow,
  request: RunRequest,
): Promise<Started> {
  const { http, dispatcher, caller } = exchange;
  const header = (name: string): string | undefined =>
    validated(label.optional(), http.req.header(name), `header ${name}`);
  const session = request.session ?? header("X-Session-Id");
  const history = session === undefined ? request.history : undefined;
  const started = await admit(dispatcher, workflow, caller, {
    ...request,
    session,
    history,
    key: header("Idempotency-Key"),
  });
  http.header("X-Run-Id", started.run.id);
  return started;
}

export async function runToEnd(
  { dispatcher, permissions }: Exchange,
  started: Started,
  { onEvent, onStored }: { onEvent?: (event: CallerEvent) => void; onStored?: () => void } = {},
): Promise<RunView> {
  const { run, snapshot } = started;
  const go = (): ReturnType<Started["go"]> => started.go(onStored);
  const result = await (onEvent ? dispatcher.listening(run.id, snapshot, onEvent, go) : go());
  return viewOf(run, result, await permissions.onRun(run));
}

/** For protocols in which hanging up is how a client says "stop". With an Idempotency-Key, it means to come back. */
export async function runWhileConnected(
  exchange: Exchange,
  started: Started,
  onEvent?: (event: CallerEvent) => void,
  signal = exchange.http.req.raw.signal,
): Promise<RunView> {
  const { dispatcher, http } = exchange;
  const cancel = (): void => dispatcher.unattended(started.run.id, dispatcher.cancel(started.run));
  const onStored = (): void => {
    if (http.req.header("Idempotency-Key") !== undefined) return;
    if (signal.aborted) cancel();
    else signal.addEventListener("abort", cancel);
  };
  try {
    return await runToEnd(exchange, started, { onEvent, onStored });
  } finally {
    signal.removeEventListener("abort", cancel);
  }
}

export function hasFailed({ status }: RunView): boolean {
  return status === "failed" || status === "cancelled";
}

/** For protocols that have only text to answer with. */
export function textOf(view: RunView): string {
  const { run_id, status, output = null, error, approvals = [] } = view;
  if (status === "completed" || output !== null) return toText(output as Parameters<typeof toText>[0]);
  if (error) return error.message;
  const question = approvals.find(({ kind }) => kind === "input")?.message;
  const state =
    status === "waiting"
      ? "is waiting for a person"
      : "has not finished, and goes on without this connection";
  return `${question ? `${question}\n\n` : ""}Run ${run_id} ${state}. Its result will be at /v1/runs/${run_id}.`;
}
