import { existsSync } from "node:fs";
import * as fs from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import { UserError } from "../language/problems.ts";
import { loadProject, projectRootOf } from "../language/project/load.ts";
import type { Project } from "../language/project/project.ts";
import { type Snapshot, workflowIn } from "../language/project/snapshot.ts";
import {
  formatRef,
  refOf,
  refOfFile,
  type VersionRef,
  VERSIONS_FOLDER,
} from "../language/versions/reference.ts";
import { type Host, openFile, snapshotOf } from "../runner/host.ts";
import { snapshotNamed } from "../runner/versions/named.ts";

export interface VersionOptions {
  project?: string;
}

export async function rootOf({ project = "." }: VersionOptions): Promise<string> {
  if (!existsSync(project)) throw new UserError(`${project} does not exist.`);
  return projectRootOf(fs, resolve(project), undefined);
}

/** An argument means a version if it is a version's file, or is `name@…` and no file. */
export async function versionAt(
  argument: string,
  options: VersionOptions = {},
): Promise<{ root: string; ref: VersionRef } | undefined> {
  const path = resolve(argument);
  const filed = basename(dirname(path)) === VERSIONS_FOLDER && refOfFile(basename(path));
  if (filed) return { root: dirname(dirname(path)), ref: filed };
  if (!/^[^/]+@[^/]*$/.test(argument) || existsSync(path)) return undefined;
  return { root: await rootOf(options), ref: refOf(argument) };
}

/** What an argument stands for: a published version, or a workflow of a file. */
export async function snapshotAt(
  argument: string,
  options: VersionOptions & { workflow?: string },
  host: Host,
): Promise<{ project: Project; snapshot: Snapshot }> {
  const found = await versionAt(argument, options);
  if (found) {
    const project = await loadProject(fs, found.root, host.environment);
    return { project, snapshot: await snapshotNamed(formatRef(found.ref), project) };
  }
  const { project, file } = await openFile(resolve(argument), process.cwd(), host);
  return { project, snapshot: await snapshotOf(workflowIn(file, project, options.workflow), project) };
}
