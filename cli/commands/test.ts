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
  printProgress,
  printRefusal,
  shownPath,
} from "../output.ts";
import { painted } from "../progress.ts";
import { type Target, targetsOf } from "../targets.ts";

const LONGEST_SHOWN = 2000;

/** A workflow's file that holds no tests stands for the tests of its workflows. */
function testsFor({ file, project }: Target, isAlone: boolean): Document[] {
  const own = testsIn(file, project);
  if (own.length > 0 || !isAlone) return own;
  return project
    .documentsOf("Tests")
    .filter((tests) => tests.enabled && project.testedBy(tests)?.file === file);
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

function caseLine({ status, suite, id, duration_ms, mock, repeats }: CaseResult): string {
  const tally = repeats ? `${repeats.passed} of ${repeats.total} · ` : "";
  return painted(
    `${status === "passed" ? "✓" : "✗"} ${suite} › ${id}  ${tally}${formatDuration(duration_ms)}${mock ? " · mock model" : ""}`,
    process.stderr,
  );
}

function printReport({ cases, passed, failed, gate_passed }: TestReport): void {
  const shown = (text: string): string =>
    (text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text)
      .trimEnd()
      .replaceAll("\n", "\n            ");
  const failures = cases.flatMap(({ id, failures: own }) =>
    own.map(
      ({ file, line, column, message, expected, actual }) =>
        `\n${file}:${line}:${column}: ${id}: ${message}\n  expected: ${shown(expected)}\n  actual:   ${shown(actual)}`,
    ),
  );
  const mocked = cases.filter(({ mock }) => mock).length;
  const notes = [
    gate_passed ? "The gate is passed." : "The gate is not passed.",
    ...(mocked > 0 ? [`The mock model answered in ${mocked} of ${cases.length}.`] : []),
  ];
  print(
    harmless(
      [...failures, `\n${passed} passed and ${failed} failed. ${notes.join(" ")}`].join("\n"),
      process.stdout,
    ),
  );
}

export async function test(
  paths: string[],
  options: Printing & { concurrency: number; allowSideEffects?: boolean; repeat?: number; tag?: string[] },
): Promise<ExitCode> {
  const { suites, refusals } = await suitesOf(await targetsOf(paths));
  if (suites.length === 0) {
    throw new UserError(
      [...refusals].join("\n") ||
        `No tests were found in ${paths.join(", ") || "this folder"}. Tests are documents with "kind: Tests".`,
    );
  }
  refuseUnknownTags(suites, options.tag);
  const cancellation = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => cancellation.abort());
  const report = await runSuites(suites, {
    ...options,
    signal: cancellation.signal,
    onFinish: options.json ? undefined : (result) => printProgress(caseLine(result)),
  });
  report.gate_passed &&= refusals.size === 0;
  const shownPaths = new Map(suites.map(({ document: { file } }) => [file.path, shownPath(file.path)]));
  for (const placed of report.cases.flatMap((result) => [result, ...result.failures]))
    placed.file = shownPaths.get(placed.file) ?? placed.file;

  if (options.json) printJson(report);
  else printReport(report);
  for (const message of refusals) printRefusal(new UserError(message));
  if (refusals.size > 0) return EXIT.refused;
  return report.gate_passed ? EXIT.success : EXIT.failed;
}
