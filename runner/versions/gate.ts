/** Whether evaluations vouch for a behaviour. */
import * as fs from "node:fs/promises";
import { join } from "node:path";
import { UserError } from "../../language/problems.ts";
import type { Project } from "../../language/project/project.ts";
import { type Citation, sealed, type Version } from "../../language/versions/file.ts";
import { readCitation } from "../../language/versions/read.ts";
import { versionPath } from "../../language/versions/reference.ts";
import { evaluationsIn } from "../store/evaluations.ts";
import { writeWhole } from "./changes.ts";
import { testsOf } from "./named.ts";

/** The work was sound, but no evaluation vouches for it. */
export class GateClosed extends UserError {}

type Verdict =
  | { status: "passed"; evaluations: Citation["evaluations"] }
  | { status: "failed" | "missing"; reason: string };

/** Of each of the workflow's `Tests` documents, only the latest evaluation of this hash counts. A replay is no evidence. */
async function verdictOn({ name, hash }: Version, project: Project): Promise<Verdict> {
  const stored = (await evaluationsIn(project.root)).filter(
    (evaluation) => evaluation.hash === hash && !evaluation.replayed,
  );
  const latest = testsOf(name, project).map((tests) => ({
    tests,
    evaluation: stored.find(
      ({ suite, file }) => suite === tests.name && file === project.relative(tests.file.path),
    ),
  }));
  const evaluations = latest.flatMap(({ evaluation }) => evaluation ?? []);
  const failed = evaluations.find(({ gate_passed }) => !gate_passed);
  if (failed) {
    const reason = `Its latest evaluation, ${failed.id} of "${failed.suite}", passed ${failed.passed} of ${failed.passed + failed.failed} cases and missed its gate.`;
    return { status: "failed", reason };
  }
  if (latest.length === 0) return { status: "missing", reason: `No Tests document is for "${name}".` };
  const untried = latest.find(({ evaluation }) => !evaluation);
  if (untried)
    return { status: "missing", reason: `"${untried.tests.name}" has not been evaluated on this behaviour.` };
  return {
    status: "passed",
    evaluations: evaluations.map(({ id, suite, created_at, passed, failed: failures, gate }) => ({
      id,
      suite,
      created_at,
      passed,
      failed: failures,
      gate,
    })),
  };
}

/**
 * Has the version cite this machine's evaluations if they passed, and says whether it cites any. With `required`,
 * which is what to evaluate, it refuses a version that cites none or that has failed here since.
 */
export async function vouchFor(version: Version, project: Project, required?: string): Promise<boolean> {
  const { root } = project;
  const [verdict, cited] = await Promise.all([verdictOn(version, project), readCitation(fs, root, version)]);
  if (verdict.status === "passed") {
    const citation = { hash: version.hash, evaluations: verdict.evaluations };
    if (!cited) await writeWhole(join(root, versionPath(version, ".evaluation")), sealed(citation));
    return true;
  }
  if (required !== undefined && (verdict.status === "failed" || !cited))
    throw new GateClosed(
      `"${version.name}" needs a passing evaluation. ${verdict.reason} Run "agentgraph evaluate ${required}".`,
    );
  return cited !== undefined;
}
