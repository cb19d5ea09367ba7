import { setMaxListeners } from "node:events";
import { setImmediate as yieldToEvents } from "node:timers/promises";
import { checkFile, refuseErrors } from "../../language/project/check.ts";
import type { Document } from "../../language/project/document.ts";
import type { Project } from "../../language/project/project.ts";
import type { SourceFile } from "../../language/project/source-file.ts";
import type { CaseResult, RecordingMode, TestReport } from "../../protocol/results.ts";
import type { CaseRef } from "../../protocol/runner.ts";
import { RunState } from "../../protocol/run-state.ts";
import { traceLines } from "../../protocol/trace-text.ts";
import { Coverage } from "./coverage.ts";
import { repeated } from "./repeat.ts";
import type { CaseOptions, Suite } from "./suite.ts";

export interface SuiteOptions extends Pick<CaseOptions, "allowSideEffects" | "signal"> {
  recordings?: RecordingMode;
  /** The report then says which steps and routes the cases took. */
  coverage?: boolean;
  /** Is told how many cases will run. */
  onPlan?(count: number): void;
  concurrency?: number;
  /** How many times each case runs. */
  repeat?: number;
  /** Only the cases that have one of these run. */
  tag?: string[];
  /** Every case runs if this is absent. */
  select?(reference: CaseRef): boolean;
  onStart?(reference: CaseRef): void;
  onFinish?(result: CaseResult, trace: string[]): void;
  /** Without this, `onFinish` is given no trace. */
  traced?: boolean;
}

/** A file's enabled `Tests`. One too broken to tell what it holds is refused, so that no test is lost unnoticed. */
export function testsIn(file: SourceFile, project: Project): Document[] {
  const tests = file.fault ? [] : file.documents.filter(({ kind, enabled }) => kind === "Tests" && enabled);
  const mayHideTests =
    file.fault ?? file.documents.some(({ kind, isReadable }) => !kind || (!isReadable && kind !== "Tests"));
  if (mayHideTests && (file.mayHold.has("Tests") ? tests.length === 0 : file.mayHold.size === 0))
    refuseErrors(file, checkFile(file, project));
  return tests;
}

async function runTraced(
  suite: Suite,
  index: number,
  options: SuiteOptions,
  coverage: Coverage | undefined,
): Promise<{ result: CaseResult; trace: string[] } | undefined> {
  const trace: string[] = [];
  let state = new RunState();
  const listener: CaseOptions["listener"] = (event) => {
    if (event.type === "run.started") state = new RunState();
    state.apply(event);
    trace.push(...traceLines(suite.cases[index]?.id ?? "", event, state));
  };
  const caseOptions: CaseOptions = {
    ...options,
    listener: options.traced ? listener : undefined,
    onRun: (finished) => coverage?.add(suite.snapshot, finished),
  };
  const result = await (options.recordings
    ? (await import("./recorded-case.ts")).runRecorded(suite, index, options.recordings, caseOptions)
    : suite.runCase(index, caseOptions));
  return result && { result, trace };
}

export async function runSuites(suites: Suite[], options: SuiteOptions): Promise<TestReport> {
  const { concurrency = 4, signal } = options;
  if (signal) setMaxListeners(0, signal);
  const jobs = suites
    .flatMap((suite) =>
      suite.cases.map(({ id, tags = [] }, index) => ({
        tags,
        suite,
        index,
        reference: { file: suite.document.file.path, suite: suite.document.name, id, tags },
        result: undefined as CaseResult | undefined,
      })),
    )
    .filter(({ tags }) => options.tag?.some((tag) => tags.includes(tag)) ?? true)
    .filter(({ reference }) => options.select?.(reference) ?? true);

  options.onPlan?.(jobs.length);
  const coverage = options.coverage ? new Coverage() : undefined;
  for (const { snapshot, resources } of new Set(jobs.map(({ suite }) => suite)))
    coverage?.include(snapshot, resources.project);

  const queue = jobs.values();
  const work = async (): Promise<void> => {
    for (const job of queue) {
      // Cases on the mock model never wait, and would keep a cancellation from being heard.
      await yieldToEvents();
      if (signal?.aborted) return;
      options.onStart?.(job.reference);
      const run = await repeated(options.repeat ?? 1, () =>
        runTraced(job.suite, job.index, options, coverage),
      );
      job.result = run?.result;
      if (run) options.onFinish?.(run.result, run.trace);
    }
  };
  await Promise.all(Array.from({ length: Math.min(concurrency, jobs.length) }, work));

  const passedAmong = (some: typeof jobs): number =>
    some.filter(({ result }) => result?.status === "passed").length;
  const cases = jobs.flatMap(({ result }) => result ?? []);
  const gates = Array.from(
    Map.groupBy(jobs, ({ suite }) => suite),
    ([suite, own]) => passedAmong(own) / own.length >= (suite.spec.gate ?? 1),
  );
  return {
    passed: passedAmong(jobs),
    failed: cases.length - passedAmong(jobs),
    gate_passed: gates.every(Boolean) && !signal?.aborted,
    cases,
    coverage: coverage?.workflows,
  };
}
