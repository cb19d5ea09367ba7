/** Finding a workflow by its name alone, as a draft or as `name@version`. */
import * as fs from "node:fs/promises";
import { join } from "node:path";
import { UserError } from "../../language/problems.ts";
import type { Document } from "../../language/project/document.ts";
import type { Project } from "../../language/project/project.ts";
import type { Snapshot } from "../../language/project/snapshot.ts";
import { SourceFile } from "../../language/project/source-file.ts";
import { didYouMean, quoteAll } from "../../language/suggest.ts";
import type { Version } from "../../language/versions/file.ts";
import { readVersion } from "../../language/versions/read.ts";
import { refOf, type VersionRef, versionPath } from "../../language/versions/reference.ts";
import { snapshotOf } from "../host.ts";

export function workflowNamed(name: string, project: Project): Document {
  const named = project.documentsOf("Workflow").filter((document) => document.name === name);
  const enabled = named.filter((document) => document.enabled);
  if (enabled.length > 1) {
    const files = quoteAll(enabled.map(({ file }) => project.relative(file.path)));
    throw new UserError(`The Workflow "${name}" is defined more than once, in ${files}.`);
  }
  const found = enabled[0] ?? named[0];
  if (found) return found;
  const complaint = `No Workflow in ${project.root} is named "${name}".`;
  throw new UserError(didYouMean(complaint, name, project.namesOf("Workflow")).message);
}

/** The store is the project's, so an old version must not prune it to the size of its own day. */
export function runnable({ snapshot }: Version, project: Project): Snapshot {
  return { ...snapshot, settings: { ...snapshot.settings, keep_runs: project.settings.keep_runs } };
}

export async function snapshotNamed(name: string, project: Project): Promise<Snapshot> {
  if (name.includes("@")) return runnable(await readVersion(fs, project.root, refOf(name)), project);
  return snapshotOf(workflowNamed(name, project), project);
}

export function testsOf(name: string, project: Project): Document[] {
  return project.documentsOf("Tests").filter(({ enabled, spec }) => enabled && spec?.workflow === name);
}

/** Has the project's tests checked against a version and run on it, in place of the draft. Gives those for it. */
export async function putUnderTest(ref: VersionRef, project: Project): Promise<Document[]> {
  const { snapshot } = await readVersion(fs, project.root, ref);
  const text = JSON.stringify({ kind: "Workflow", metadata: { name: ref.name }, spec: snapshot.spec });
  const [document] = new SourceFile(join(project.root, versionPath(ref)), text).documents;
  project.underTest = { document: document as Document, snapshot };
  return testsOf(ref.name, project);
}
