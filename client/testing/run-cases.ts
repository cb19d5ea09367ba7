import * as vscode from "vscode";
import type { WorkflowCoverage } from "../../protocol/coverage.ts";
import type { AssertionFailure, CaseResult } from "../../protocol/results.ts";
import { type CaseRef, caseFinished, caseStarted, runTests, type TestParams } from "../../protocol/runner.ts";
import { messageOf } from "../editor/messages.ts";
import { fileLocation } from "../editor/ranges.ts";
import type { RunnerProcess } from "../runs/runner-process.ts";
import { sourceOf } from "../runs/source.ts";
import { dropFiledCases, filedCase } from "./test-tree.ts";

export type RunSettings = Pick<TestParams, "allowSideEffects" | "recordings" | "coverage" | "tag" | "debug">;

export interface CasesRun {
  controller: vscode.TestController;
  runner: RunnerProcess;
  run: vscode.TestRun;
  token: vscode.CancellationToken;
  settings: RunSettings;
}

/** For each duration that it is told, the editor adds up those of the whole suite again. Output is slow too. */
const MOST_CASES_IN_DETAIL = 500;

const isInLargeSuite = ({ parent }: vscode.TestItem): boolean =>
  (parent?.children.size ?? 0) > MOST_CASES_IN_DETAIL;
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
  const diff =
    expected === actual
      ? new vscode.TestMessage(message)
      : vscode.TestMessage.diff(message, expected, actual);
  diff.location = fileLocation(file, line, column);
  return diff;
}

function report(run: vscode.TestRun, item: vscode.TestItem, result: CaseResult, trace: string[]): void {
  const labels = [result.mock && "mock model", result.replayed && "replayed"].filter(Boolean);
  item.description = labels.join(" · ") || undefined;
  const isLarge = isInLargeSuite(item);
  const duration = isLarge ? undefined : result.duration_ms;
  if (!isLarge || result.status === "failed")
    run.appendOutput(
      [`${item.parent?.label} › ${item.label}`, ...trace, "", ""].join("\r\n"),
      undefined,
      item,
    );
  if (result.status === "passed") run.passed(item, duration);
  else run.failed(item, result.failures.map(failureMessage), duration);
}

async function runFile(
  { controller, runner, run, token, settings }: CasesRun,
  file: vscode.Uri,
  items: vscode.TestItem[],
  wholeSuites: vscode.TestItem[],
): Promise<WorkflowCoverage[]> {
  const unfinished = new Map(items.map((item) => [keyOf(nameOf(item)), item]));
  const whole = new Map(wholeSuites.map((suite) => [suite.label, suite]));
  const start = (started: CaseRef): void => {
    const suite = whole.get(started.suite);
    const item = unfinished.get(keyOf(started)) ?? (suite && filedCase(controller, suite, started));
    if (!item) return;
    unfinished.set(keyOf(started), item);
    if (!isInLargeSuite(item)) run.started(item);
  };
  const listeners = vscode.Disposable.from(
    runner.onNotification(caseStarted, start),
    runner.onNotification(caseFinished, ({ result, trace }) => {
      const item = unfinished.get(keyOf(result));
      unfinished.delete(keyOf(result));
      if (item) report(run, item, result, trace);
    }),
  );
  try {
    const cases = [
      ...Array.from(whole.keys(), (suite) => ({ suite })),
      ...items.map(nameOf).filter(({ suite }) => !whole.has(suite)),
    ];
    const outcome = token.isCancellationRequested
      ? undefined
      : await runner.request(runTests, { ...sourceOf(file), ...settings, cases }, token);
    for (const item of unfinished.values()) run.skipped(item);
    if (!token.isCancellationRequested) dropFiledCases(unfinished.values());
    return outcome?.coverage ?? [];
  } catch (error) {
    const failed = [...unfinished.values(), ...wholeSuites.filter(({ children }) => children.size === 0)];
    for (const item of failed) run.errored(item, new vscode.TestMessage(messageOf(error)));
    return [];
  } finally {
    listeners.dispose();
  }
}

/**
 * A suite that is run whole also runs the cases of its file, which only the runner reads.
 * Never fails: a file that cannot run marks its cases with the reason.
 */
export async function runCases(
  casesRun: CasesRun,
  cases: vscode.TestItem[],
  wholeSuites: vscode.TestItem[],
): Promise<WorkflowCoverage[]> {
  const coverage: WorkflowCoverage[] = [];
  for (const [uri, items] of Map.groupBy([...wholeSuites, ...cases], (item) => String(item.uri))) {
    const [own, suites] = [items.filter(({ parent }) => parent), items.filter(({ parent }) => !parent)];
    coverage.push(...(await runFile(casesRun, vscode.Uri.parse(uri), own, suites)));
  }
  return coverage;
}
