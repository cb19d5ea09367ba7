import * as fs from "node:fs/promises";
import { UserError } from "../../language/problems.ts";
import type { Document } from "../../language/project/document.ts";
import { loadProject } from "../../language/project/load.ts";
import type { Project } from "../../language/project/project.ts";
import type { Evaluation } from "../../protocol/evaluation.ts";
import { evaluate as evaluateSuite } from "../../runner/evaluation/evaluate.ts";
import { withModel } from "../../runner/evaluation/swap-model.ts";
import { localHost } from "../../runner/host.ts";
import { Suite } from "../../runner/testing/suite.ts";
import { putUnderTest } from "../../runner/versions/named.ts";
import { evaluationsText } from "../evaluation-text.ts";
import { versionAt } from "../find-version.ts";
import {
  EXIT,
  type ExitCode,
  harmless,
  type Printing,
  plural,
  print,
  printJson,
  printProgress,
} from "../output.ts";
import { targetsOf } from "../targets.ts";
import { TestProgress } from "../testing/progress-bar.ts";
import { caseLine, noTestsIn, testsFor } from "./test.ts";

interface Options extends Printing {
  concurrency: number;
  repeat?: number;
  model?: string[];
  replay?: boolean;
  allowSideEffects?: boolean;
}

type Variant = { suite: Suite; project: Project; model?: string };

/** Each argument is a path, or a published version. */
async function testsAt(written: string[]): Promise<{ project: Project; documents: Document[] }[]> {
  const found = [];
  const paths: string[] = [];
  for (const argument of written) {
    const version = await versionAt(argument);
    if (version) {
      const project = await loadProject(fs, version.root, process.env);
      found.push({ project, documents: await putUnderTest(version.ref, project) });
    } else paths.push(argument);
  }
  const targets = found.length > 0 && paths.length === 0 ? [] : await targetsOf(paths);
  for (const target of targets)
    found.push({ project: target.project, documents: testsFor(target, targets.length === 1) });
  return found;
}

/** For each document, one on each model. All are made first, so that a misspelt name costs no model's time. */
async function variantsOf(paths: string[], models: (string | undefined)[]): Promise<Variant[][]> {
  const host = localHost();
  const all: Variant[][] = [];
  for (const { project, documents } of await testsAt(paths)) {
    for (const tests of documents) {
      const variant = async (model: string | undefined): Promise<Variant> => ({
        suite: await Suite.of(tests, project, host, (snapshot) =>
          model === undefined ? snapshot : withModel(snapshot, model, tests, project),
        ),
        project,
        model,
      });
      all.push(await Promise.all(models.map(variant)));
    }
  }
  if (all.length === 0) throw new UserError(noTestsIn(paths));
  return all;
}

export async function evaluate(paths: string[], options: Options): Promise<ExitCode> {
  const documents = await variantsOf(paths, options.model ?? [undefined]);
  const cancellation = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => cancellation.abort());
  const all: Evaluation[] = [];
  for (const variants of documents) {
    for (const { suite, project, model } of variants) {
      if (!options.json)
        printProgress(
          `Evaluating ${suite.document.name}${model ? ` on ${model}` : ""}: ${plural(suite.cases.length, "case")}`,
        );
      const progress = options.json ? undefined : new TestProgress(process.stderr);
      progress?.begin(suite.cases.length);
      const evaluation = await evaluateSuite(suite, project, {
        ...options,
        model,
        signal: cancellation.signal,
        onFinish: (result) => progress?.add(result, caseLine(result)),
      }).finally(() => progress?.end());
      if (!evaluation) {
        printProgress("Cancelled. The evaluation under way is not stored.");
        return EXIT.failed;
      }
      all.push(evaluation);
    }
    if (!options.json) print(harmless(`${evaluationsText(all.slice(-variants.length))}\n\n`, process.stdout));
  }
  if (options.json) printJson(all);
  return all.every(({ gate_passed }) => gate_passed) ? EXIT.success : EXIT.failed;
}
