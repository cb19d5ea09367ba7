import { UserError } from "../../language/problems.ts";
import type { Document } from "../../language/project/document.ts";
import { didYouMean, quoteAll } from "../../language/suggest.ts";
import type { CaseResult, TestReport } from "../../protocol/results.ts";
import { formatDuration } from "../../protocol/trace-text.ts";
import { localHost } from "../../runner/host.ts";
import { runSuites, testsIn } from "../../runner/testing/run-suites.ts";
import { Suite } from "../../runner/testing/suite.ts";
import {
  EXIT,
  type ExitCode,
  harmless,
  type Printing,
  print,
  printJson,
  printRefusal,
  shownPath,
} from "../output.ts";
import { painted } from "../progress.ts";
import { type Target, targetsOf } from "../targets.ts";
import { coverageText } from "../testing/coverage-text.ts";
import { failureText } from "../testing/failure-text.ts";
import { writeJunit } from "../testing/junit.ts";
import { TestProgress } from "../testing/progress-bar.ts";

interface TestOptions extends Printing {
  concurrency: number;
  allowSideEffects?: boolean;
  repeat?: number;
  tag?: string[];
  record?: boolean;
  replay?: boolean;
  coverage?: boolean;
  junit?: string;
}

/** A workflow's file that holds no tests stands for the tests of its workflows. */
export function testsFor({ file, project }: Target, isAlone: boolean): Document[] {
  const own = testsIn(file, project);
  if (own.length > 0 || !isAlone) return own;
  return project
    .documentsOf("Tests")
    .filter((tests) => tests.enabled && project.testedBy(tests)?.file === file);
}

export function noTestsIn(paths: string[]): string {
  return `No tests were found in ${paths.join(", ") || "this folder"}. Tests are documents with "kind: Tests".`;
}

/** A broken file stops only its own tests. */
async function suitesOf(targets: Target[]): Promise<{ suites: Suite[]; refusals: Set<string> }> {
  const host = localHost();
  const suites: Suite[] = [];
  const refusals = new Set<string>();
  const refuse = (error: unknown): void => {
    if (!(error instanceof UserError)) throw error;
    refusals.add(error.message);
  };
  for (const target of targets) {
    try {
      for (const tests of testsFor(target, targets.length === 1))
        await Suite.of(tests, target.project, host).then((suite) => suites.push(suite), refuse);
    } catch (error) {
      refuse(error);
    }
  }
  return { suites, refusals };
}

/** A misspelt tag would otherwise leave its cases out, and pass. */
function refuseUnknownTags(suites: Suite[], wanted: string[] = []): void {
  const known = [...new Set(suites.flatMap(({ cases }) => cases.flatMap(({ tags = [] }) => tags)))];
  const unknown = wanted.find((tag) => !known.includes(tag));
  if (unknown === undefined) return;
  const advice = known.length > 0 ? `The tags are ${quoteAll(known)}.` : "No case has any.";
  throw new UserError(didYouMean(`No case has the tag "${unknown}".`, unknown, known, advice).message);
}

export function caseLine({ status, suite, id, duration_ms, mock, repeats, replayed }: CaseResult): string {
  const tally = repeats ? `${repeats.passed} of ${repeats.total} · ` : "";
  return painted(
    `${status === "passed" ? "✓" : "✗"} ${suite} › ${id}  ${tally}${formatDuration(duration_ms)}${mock ? " · mock model" : ""}${replayed ? " · replayed" : ""}`,
    process.stderr,
  );
}

function printReport({ cases, passed, failed, gate_passed, coverage }: TestReport): void {
  const failures = cases.flatMap(({ id, failures: own }) => own.map((one) => `\n${failureText(id, one)}`));
  const mocked = cases.filter(({ mock }) => mock).length;
  const notes = [
    gate_passed ? "The gate is passed." : "The gate is not passed.",
    ...(mocked > 0 ? [`The mock model answered in ${mocked} of ${cases.length}.`] : []),
    ...(cases.some(({ replayed }) => replayed) ? ["The answers were replayed from recordings."] : []),
  ];
  print(
    harmless(
      [
        ...failures,
        ...(coverage ? [`\n${coverageText(coverage)}`] : []),
        `\n${passed} passed and ${failed} failed. ${notes.join(" ")}`,
      ].join("\n"),
      process.stdout,
    ),
  );
}

export async function test(paths: string[], options: TestOptions): Promise<ExitCode> {
  const { suites, refusals } = await suitesOf(await targetsOf(paths));
  if (suites.length === 0) {
    throw new UserError([...refusals].join("\n") || noTestsIn(paths));
  }
  refuseUnknownTags(suites, options.tag);
  const cancellation = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => cancellation.abort());
  const progress = options.json ? undefined : new TestProgress(process.stderr);
  const report = await runSuites(suites, {
    ...options,
    signal: cancellation.signal,
    recordings: options.record ? "record" : options.replay ? "replay" : undefined,
    onPlan: (count) => progress?.begin(count),
    onFinish: (result) => progress?.add(result, caseLine(result)),
  }).finally(() => progress?.end());
  report.gate_passed &&= refusals.size === 0;
  const shownPaths = new Map(suites.map(({ document: { file } }) => [file.path, shownPath(file.path)]));
  for (const placed of report.cases.flatMap((result) => [result, ...result.failures]))
    placed.file = shownPaths.get(placed.file) ?? placed.file;
  for (const workflow of report.coverage ?? []) workflow.file = shownPath(workflow.file);

  if (options.json) printJson(report);
  else printReport(report);
  for (const message of refusals) printRefusal(new UserError(message));
  const notRun = [...refusals, ...(cancellation.signal.aborted ? ["The tests were cancelled."] : [])];
  if (options.junit !== undefined) await writeJunit(options.junit, report.cases, notRun);
  if (refusals.size > 0) return EXIT.refused;
  return report.gate_passed ? EXIT.success : EXIT.failed;
}
