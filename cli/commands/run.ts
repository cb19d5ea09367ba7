import { resolve } from "node:path";
import type { Json } from "../../language/json.ts";
import { UserError } from "../../language/problems.ts";
import { isInside } from "../../language/project/load.ts";
import { takeSnapshot, workflowIn } from "../../language/project/snapshot.ts";
import type { Decision } from "../../protocol/events.ts";
import type { RunResult } from "../../protocol/results.ts";
import type { RunOptions } from "../../runner/engine/begin.ts";
import { localHost, openFile } from "../../runner/host.ts";
import { parseJson } from "../../runner/parse-json.ts";
import { Runs } from "../../runner/runs.ts";
import { type StoreOptions, withStoreOf } from "../find-store.ts";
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

function printResult({ status, output, approvals, mock }: RunResult, root: string): void {
  if (mock)
    printProgress(
      'The mock model answered. To use a real one, define an AgentModel, or write "model: provider/name".',
    );
  if (status === "completed" || output !== null)
    print(harmless(typeof output === "string" ? output : JSON.stringify(output, null, 2), process.stdout));
  const where = isInside(root, process.cwd())
    ? ""
    : ` --project ${JSON.stringify(shownPath(root)).replace(/^"([\w./-]+)"$/, "$1")}`;
  for (const { id, step, message } of approvals) {
    print(
      `"${step}" asks: ${harmless(message.trimEnd(), process.stdout)}\n  agentgraph approve ${id}${where}\n  agentgraph reject ${id}${where}`,
    );
  }
}

/** Ctrl+C cancels the run and its requests. A second one ends the process. */
async function finish(runs: Runs, work: () => Promise<RunResult>, { json }: Printing): Promise<RunResult> {
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => runs.cancelAll());
  const result = await work();
  if (json) printJson(result);
  else printResult(result, runs.root);
  return result;
}

function inputOf({ input, inputJson }: { input?: string; inputJson?: string }): Json | undefined {
  try {
    return inputJson === undefined ? input : parseJson(inputJson);
  } catch (error) {
    throw new UserError(
      `--input-json is not JSON: ${(error as Error).message}. For plain text, use --input.`,
    );
  }
}

export async function run(
  path: string,
  options: Omit<RunOptions, "input"> & Printing & { workflow?: string; input?: string; inputJson?: string },
): Promise<ExitCode> {
  const input = inputOf(options);
  const host = localHost();
  const { project, file } = await openFile(resolve(path), process.cwd(), host);
  const snapshot = takeSnapshot(workflowIn(file, project, options.workflow), project);
  const runs = await Runs.open(project.root, host, options.json ? undefined : new Progress().listener);
  const result = await finish(runs, () => runs.start(snapshot, { ...options, input }), options).finally(() =>
    runs.close(),
  );
  return EXIT_BY_STATUS[result.status];
}

function continuing(
  id: string,
  options: StoreOptions & Printing,
  work: (runs: Runs) => Promise<RunResult>,
): Promise<RunResult> {
  const progress = options.json ? undefined : new Progress();
  return withStoreOf(id, options, progress?.listener, async (runs) => {
    progress?.recall(await runs.trace((await runs.runOf(id)) ?? id));
    return finish(runs, () => work(runs), options);
  });
}

export async function resume(runId: string, options: StoreOptions & Printing): Promise<ExitCode> {
  return EXIT_BY_STATUS[(await continuing(runId, options, (runs) => runs.resume(runId))).status];
}

/** A cancelled run is what was asked for here, so it is a success. */
export async function cancel(runId: string, options: StoreOptions & Printing): Promise<ExitCode> {
  const { status } = await continuing(runId, options, (runs) => runs.cancel(runId));
  if (status !== "cancelled") printProgress(`Run ${runId} had already ${status}.`);
  return status === "cancelled" ? EXIT.success : EXIT_BY_STATUS[status];
}

export function deciding(
  decision: Decision,
): (id: string, options: StoreOptions & Printing & { comment?: string }) => Promise<ExitCode> {
  return async (id, options) =>
    EXIT_BY_STATUS[
      (await continuing(id, options, (runs) => runs.decide(id, decision, options.comment))).status
    ];
}
