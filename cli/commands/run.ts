import { type Json, valueAt } from "../../language/json.ts";
import { UserError } from "../../language/problems.ts";
import { isInside } from "../../language/project/load.ts";
import type { ControlAction, Decision } from "../../protocol/events.ts";
import type { PendingApproval, RunResult } from "../../protocol/results.ts";
import { readAttachments } from "../../runner/attachments/attachment.ts";
import type { RunOptions } from "../../runner/engine/begin.ts";
import { localHost } from "../../runner/host.ts";
import { parseJson } from "../../language/parse-json.ts";
import { type ForkOptions, Runs } from "../../runner/runs.ts";
import { type StoreOptions, withStoreOf } from "../find-store.ts";
import { snapshotAt } from "../find-version.ts";
import {
  EXIT,
  type ExitCode,
  harmless,
  type Printing,
  print,
  printJson,
  printProgress,
  shownPath,
} from "../output.ts";
import { Progress } from "../progress.ts";

const EXIT_BY_STATUS = {
  completed: EXIT.success,
  failed: EXIT.failed,
  cancelled: EXIT.failed,
  waiting: EXIT.waiting,
};

function printResult({ run_id, status, output, approvals, mock }: RunResult, root: string): void {
  if (mock)
    printProgress(
      'The mock model answered. To use a real one, define an AgentModel, or write "model: provider/name".',
    );
  if (status === "completed" || output !== null)
    print(harmless(typeof output === "string" ? output : JSON.stringify(output, null, 2), process.stdout));
  const where = isInside(root, process.cwd())
    ? ""
    : ` --project ${JSON.stringify(shownPath(root)).replace(/^"([\w./-]+)"$/, "$1")}`;
  for (const approval of approvals) {
    const commands = answersTo(approval, run_id).map((command) => `  agentgraph ${command}${where}`);
    print(
      [
        `"${approval.step}" ${approval.kind === "pause" ? "waits" : "asks"}: ${harmless(approval.message.trimEnd(), process.stdout)}`,
        ...commands,
      ].join("\n"),
    );
  }
}

function answersTo({ id, kind, form }: PendingApproval, runId: string): string[] {
  if (kind === "pause") return [`resume ${runId}`, `steer ${runId} "…"`, `abort ${runId}`];
  const fields = Object.keys(valueAt(form, ["properties"]) ?? {}).map(
    (field) => `${JSON.stringify(field).replaceAll("'", "")}: …`,
  );
  const filled = `approve ${id} ${kind === "input" ? '--comment "…"' : `--values '{${fields.join(", ")}}'`}`;
  return [
    ...(form === undefined || kind === "tool" ? [`approve ${id}`] : []),
    ...(fields.length > 0 ? [filled] : []),
    `reject ${id}`,
  ];
}

/** Ctrl+C cancels the run and its requests. A second one ends the process. */
async function finish<Result extends RunResult | undefined>(
  runs: Runs,
  work: () => Promise<Result>,
  { json }: Printing,
): Promise<Result> {
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => runs.cancelAll());
  const result = await work();
  if (!result) return result;
  if (json) printJson(result);
  else printResult(result, runs.root);
  return result;
}

function jsonOption(option: string, text: string | undefined, advice = ""): Json | undefined {
  try {
    return text === undefined ? undefined : parseJson(text);
  } catch (error) {
    throw new UserError(`${option} is not JSON: ${(error as Error).message}. ${advice}`.trim());
  }
}

export async function run(
  path: string,
  options: Omit<RunOptions, "input"> &
    Printing & { workflow?: string; input?: string; inputJson?: string; attach?: string[] },
): Promise<ExitCode> {
  const input =
    options.input ?? jsonOption("--input-json", options.inputJson, "For plain text, use --input.");
  const host = localHost();
  const { project, snapshot } = await snapshotAt(path, options, host);
  const attachments = await readAttachments(options.attach);
  const runs = await Runs.open(project.root, host, options.json ? undefined : new Progress().listener);
  const result = await finish(
    runs,
    () => runs.start(snapshot, { ...options, input, attachments }),
    options,
  ).finally(() => runs.close());
  return EXIT_BY_STATUS[result.status];
}

function continuing<Result extends RunResult | undefined>(
  id: string,
  options: StoreOptions & Printing,
  work: (runs: Runs) => Promise<Result>,
): Promise<Result> {
  const progress = options.json ? undefined : new Progress();
  return withStoreOf(id, options, progress?.listener, async (runs) => {
    progress?.recall(await runs.trace((await runs.runOf(id)) ?? id));
    return finish(runs, () => work(runs), options);
  });
}

export async function resume(runId: string, options: StoreOptions & Printing): Promise<ExitCode> {
  return EXIT_BY_STATUS[(await continuing(runId, options, (runs) => runs.resume(runId))).status];
}

export async function fork(runId: string, options: StoreOptions & Printing & ForkOptions): Promise<ExitCode> {
  const listener = options.json ? undefined : new Progress().listener;
  const { status } = await withStoreOf(runId, options, listener, (runs) =>
    finish(runs, () => runs.fork(runId, options), options),
  );
  return EXIT_BY_STATUS[status];
}

/** A cancelled run is what was asked for here, so it is a success. */
export async function cancel(runId: string, options: StoreOptions & Printing): Promise<ExitCode> {
  const { status } = await continuing(runId, options, (runs) => runs.cancel(runId));
  if (status !== "cancelled") printProgress(`Run ${runId} had already ${status}.`);
  return status === "cancelled" ? EXIT.success : EXIT_BY_STATUS[status];
}

export function deciding(
  decision: Decision,
): (
  id: string,
  options: StoreOptions & Printing & { comment?: string; values?: string },
) => Promise<ExitCode> {
  return async (id, options) =>
    EXIT_BY_STATUS[
      (
        await continuing(id, options, (runs) =>
          runs.decide(id, decision, options.comment, jsonOption("--values", options.values)),
        )
      ).status
    ];
}

export function controlling(
  action: ControlAction,
): (runId: string, message: string | undefined, options: StoreOptions & Printing) => Promise<ExitCode> {
  return async (runId, message, options) => {
    const result = await continuing(runId, options, (runs) => runs.control(runId, action, message));
    if (result) return EXIT_BY_STATUS[result.status];
    if (options.json) printJson({ run_id: runId, requested: action });
    else print(`The agent of run ${runId} will hear this before its next turn.`);
    return EXIT.success;
  };
}
