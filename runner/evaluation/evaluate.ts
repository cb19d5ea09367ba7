import * as fs from "node:fs/promises";
import type { Json } from "../../language/json.ts";
import { behaviourHash } from "../../language/project/behaviour.ts";
import type { Project } from "../../language/project/project.ts";
import { UserError } from "../../language/problems.ts";
import { listVersions, readCitation, readVersion, refusalOf } from "../../language/versions/read.ts";
import { type Evaluation, figuresOf } from "../../protocol/evaluation.ts";
import { withEvaluations } from "../store/evaluations.ts";
import { runSuites, type SuiteOptions } from "../testing/run-suites.ts";
import type { Suite } from "../testing/suite.ts";

export interface EvaluateOptions
  extends Pick<SuiteOptions, "allowSideEffects" | "concurrency" | "repeat" | "signal" | "onFinish"> {
  /** The model that the suite was given in place of its own. */
  model?: string;
  /** Answers every call from the recordings. */
  replay?: boolean;
}

/** The evaluations that the workflow's versions cite. A file that was altered cites nothing. */
async function citedFor(workflow: string, root: string): Promise<string[]> {
  const ids: string[] = [];
  for (const ref of (await listVersions(fs, root)).filter(({ name }) => name === workflow)) {
    const citation = await readVersion(fs, root, ref)
      .then((version) => readCitation(fs, root, version))
      .catch(refusalOf);
    if (citation && !(citation instanceof UserError)) ids.push(...citation.evaluations.map(({ id }) => id));
  }
  return ids;
}

/** Runs every case and stores the outcome. A cancelled run gives nothing, since a part would pass for the whole. */
export async function evaluate(
  suite: Suite,
  project: Project,
  { model, replay, ...options }: EvaluateOptions,
): Promise<Evaluation | undefined> {
  const traces = new Map<string, string>();
  const report = await runSuites([suite], {
    ...options,
    recordings: replay ? "replay" : undefined,
    traced: true,
    onFinish(result, trace) {
      traces.set(result.id, trace.join("\n"));
      options.onFinish?.(result, trace);
    },
  });
  if (options.signal?.aborted) return undefined;

  const { document, snapshot, resources } = suite;
  const file = project.relative(document.file.path);
  const cases = report.cases.map((result, index) => ({
    ...result,
    file,
    failures: result.failures.map((failure) => ({ ...failure, file: project.relative(failure.file) })),
    tags: suite.cases[index]?.tags ?? [],
    definition: resources.masker.value(suite.cases[index] as Json),
  }));
  const evaluation: Evaluation = {
    id: crypto.randomUUID().slice(0, 8),
    suite: document.name,
    workflow: snapshot.name,
    file,
    created_at: new Date().toISOString(),
    hash: behaviourHash(snapshot),
    model,
    mock: cases.some(({ mock }) => mock),
    replayed: replay,
    repeat: options.repeat ?? 1,
    gate: suite.spec.gate ?? 1,
    gate_passed: report.gate_passed,
    ...figuresOf(cases),
    cases,
  };
  const cited = await citedFor(snapshot.name, project.root);
  await withEvaluations(project.root, (evaluations) => evaluations.save(evaluation, traces, cited));
  return evaluation;
}
