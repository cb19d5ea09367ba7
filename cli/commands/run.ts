import type { Json } from "../../language/json.ts";
import { UserError } from "../../language/problems.ts";
import type { ControlAction, Decision } from "../../protocol/events.ts";
import type { RunResult } from "../../protocol/results.ts";
import { readAttachments } from "../../runner/attachments/attachment.ts";
import type { RunOptions } from "../../runner/engine/begin.ts";
import { localHost } from "../../runner/host.ts";
import { parseJson } from "../../language/parse-json.ts";
import { type ForkOptions, Runs } from "../../runner/runs.ts";
import { type StoreOptions, withStoreOf } from "../find-store.ts";
import { snapshotAt } from "../find-version.ts";
import { EXIT, type ExitCode, type Printing, print, printJson, printProgress } from "../output.ts";
import { Progress } from "../progress.ts";
import { printResult } from "../run-text.ts";

const EXIT_BY_STATUS = {
  completed: EXIT.success,
  failed: EXIT.failed,
  cancelled: EXIT.failed,
  waiting: EXIT.waiting,
};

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
