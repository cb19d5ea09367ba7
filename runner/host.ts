import * as fs from "node:fs/promises";
import { userInfo } from "node:os";
import { dirname } from "node:path";
import type { Access } from "../language/documents/access.ts";
import { UserError } from "../language/problems.ts";
import { loadFile, loadProject, projectRootOf } from "../language/project/load.ts";
import type { Environment, Project } from "../language/project/project.ts";
import type { SourceFile } from "../language/project/source-file.ts";
import type { Guarded } from "./secrets/access.ts";
import type { AskEditor } from "./models/editor/bridge.ts";
import type { Document } from "../language/project/document.ts";
import { type Snapshot, takeSnapshot } from "../language/project/snapshot.ts";

/** What the command line, or the editor, lends to the runner. */
export interface Host {
  environment: Environment;
  user: string;
  readSecrets?(root: string, names: string[]): Promise<Record<string, string>>;
  askEditor?: AskEditor;
  /** The service's: the `access` that holds for a document now, and the JWT that a run was started with. */
  currentAccess?(subject: Guarded): Access[];
  tokenOf?(runId: string): string | undefined;
  /** From a service that has workers. It settles when one has taken the stored run as far as it can go. */
  handOver?(runId: string): Promise<void>;
  /** From a host that keeps the project's .env up to date itself, so that a run need not read it. */
  dotEnv?(): Pick<Project, "dotEnv" | "dotEnvFault">;
}

export function localHost(): Host {
  let user = process.env.USER ?? "local";
  try {
    user = userInfo().username;
  } catch {
    // A container may run under an id that has no account.
  }
  return { environment: process.env, user };
}

/** A file that was asked for by name is read even where the project ignores it. */
export async function fileOf(project: Project, path: string): Promise<SourceFile> {
  if (!project.files.has(path)) await loadFile(fs, project, path);
  const file = project.files.get(path);
  if (!file) throw new UserError(`${path} does not exist, or is not a file.`);
  return file;
}

/** The file and its project, with an editor's unsaved text in place of the disk's. */
export async function openFile(
  path: string,
  openFolder: string,
  host: Host,
  unsaved: Record<string, string> = {},
): Promise<{ project: Project; file: SourceFile }> {
  const project = await loadProject(fs, await projectRootOf(fs, dirname(path), openFolder), host.environment);
  for (const [other, text] of Object.entries(unsaved))
    if (other === path || project.files.has(other)) project.set(other, text);
    else project.drafts.set(other, text);
  return { project, file: await fileOf(project, path) };
}

export function snapshotOf(workflow: Document, project: Project): Promise<Snapshot> {
  return takeSnapshot(workflow, project, fs);
}
