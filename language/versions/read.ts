import { join } from "node:path";
import { UserError } from "../problems.ts";
import type { FileSystem } from "../project/load.ts";
import { didYouMean } from "../suggest.ts";
import { type Citation, parseCitation, parseVersion, type Version } from "./file.ts";
import { formatRef, refOfFile, type VersionRef, VERSIONS_FOLDER, versionPath } from "./reference.ts";

function unlessMissing(error: Error & { code?: string }): undefined {
  if (error.code === "ENOENT" || error.code === "ENOTDIR") return undefined;
  throw new UserError(`The project's versions cannot be read: ${error.message}`);
}

async function textOf(fs: FileSystem, root: string, path: string): Promise<string | undefined> {
  const bytes = await fs.readFile(join(root, path)).catch(unlessMissing);
  return bytes && new TextDecoder().decode(bytes);
}

/** By name, then oldest first. It opens no file. */
export async function listVersions(fs: FileSystem, root: string): Promise<VersionRef[]> {
  const entries = await fs.readdir(join(root, VERSIONS_FOLDER), { withFileTypes: true }).catch(unlessMissing);
  return (entries ?? [])
    .flatMap(({ name }) => refOfFile(name) ?? [])
    .sort((one, other) => one.name.localeCompare(other.name, "en") || one.version - other.version);
}

export function notPublished(ref: VersionRef, all: VersionRef[]): { message: string; replacement?: string } {
  const newest = all.findLast(({ name }) => name === ref.name);
  const complaint = `${formatRef(ref)} is not published.`;
  if (newest) return { message: `${complaint} The newest version is ${formatRef(newest)}.` };
  const advice = `"agentgraph publish" writes a version under ${VERSIONS_FOLDER}/.`;
  return didYouMean(complaint, formatRef(ref), all.map(formatRef), advice);
}

export async function readVersion(fs: FileSystem, root: string, ref: VersionRef): Promise<Version> {
  const text = await textOf(fs, root, versionPath(ref));
  if (text === undefined) throw new UserError(notPublished(ref, await listVersions(fs, root)).message);
  return parseVersion(text, ref);
}

export async function readCitation(
  fs: FileSystem,
  root: string,
  version: Version,
): Promise<Citation | undefined> {
  const text = await textOf(fs, root, versionPath(version, ".evaluation"));
  return text === undefined ? undefined : parseCitation(text, version);
}

/** Gives a refusal as a value, for those who report it and go on. */
export function refusalOf(error: unknown): UserError {
  if (error instanceof UserError) return error;
  throw error;
}
