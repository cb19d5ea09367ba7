import * as vscode from "vscode";
import type { AssertionFailure, CaseResult } from "../../protocol/results.ts";
import { caseFinished, caseStarted, runTests } from "../../protocol/runner.ts";
import { messageOf } from "../messages.ts";
import { fileLocation } from "../ranges.ts";
import type { RunnerProcess } from "../runs/runner-process.ts";
import { sourceOf } from "../runs/source.ts";

const keyOf = ({ suite, id }: { suite: string; id: string }): string => JSON.stringify([suite, id]);
const nameOf = ({ parent, id }: vscode.TestItem): { suite: string; id: string } => ({
  suite: parent?.label ?? "",
  id,
});

function failureMessage({
  message,
  expected,
  actual,
  file,
  line,
  column,
}: AssertionFailure): vscode.TestMessage {
  const diff = vscode.TestMessage.diff(message, expected, actual);
  diff.location = fileLocation(file, line, column);
  return diff;
}

function report(run: vscode.TestRun, item: vscode.TestItem, result: CaseResult, trace: string[]): void {
  item.description = result.mock ? "mock model" : undefined;
  run.appendOutput([`${item.parent?.label} › ${item.label}`, ...trace, "", ""].join("\r\n"), undefined, item);
  if (result.status === "passed") run.passed(item, result.duration_ms);
  else run.failed(item, result.failures.map(failureMessage), result.duration_ms);
}

async function runFile(
  runner: RunnerProcess,
  run: vscode.TestRun,
  file: vscode.Uri,
  items: vscode.TestItem[],
  allowSideEffects: boolean,
): Promise<void> {
  const unfinished = new Map(items.map((item) => [keyOf(nameOf(item)), item]));
  const listeners = vscode.Disposable.from(
    runner.onNotification(caseStarted, (started) => {
      const item = unfinished.get(keyOf(started));
      if (item) run.started(item);
    }),
    runner.onNotification(caseFinished, ({ result, trace }) => {
      const item = unfinished.get(keyOf(result));
      unfinished.delete(keyOf(result));
      if (item) report(run, item, result, trace);
    }),
  );
  try {
    if (!run.token.isCancellationRequested) {
      await runner.request(
        runTests,
        { ...sourceOf(file), cases: items.map(nameOf), allowSideEffects },
        run.token,
      );
    }
    for (const item of unfinished.values()) run.skipped(item);
  } catch (error) {
    for (const item of unfinished.values()) run.errored(item, new vscode.TestMessage(messageOf(error)));
  } finally {
    listeners.dispose();
  }
}

/** Never fails: a file that cannot run marks its cases with the reason. */
export async function runCases(
  runner: RunnerProcess,
  run: vscode.TestRun,
  cases: vscode.TestItem[],
  allowSideEffects: boolean,
): Promise<void> {
  for (const [uri, items] of Map.groupBy(cases, (item) => String(item.uri))) {
    await runFile(runner, run, vscode.Uri.parse(uri), items, allowSideEffects);
  }
}
