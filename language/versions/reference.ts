/** How a published version is named: in a workflow, on the command line and on disk. */
import { UserError } from "../problems.ts";

export const VERSIONS_FOLDER = "versions";

export interface VersionRef {
  name: string;
  version: number;
}

/** Reads `name@3`. */
export function parseRef(text: string): VersionRef | undefined {
  const [, name, number] = /^([^/@]+)@([1-9]\d{0,8})$/.exec(text) ?? [];
  return name === undefined ? undefined : { name, version: Number(number) };
}

/** The name alone for a workflow that is not a published version. */
export function formatRef({ name, version }: { name: string; version?: number }): string {
  return version === undefined ? name : `${name}@${version}`;
}

/** Escapes what some file system forbids. */
function inFileName(name: string): string {
  return name.replaceAll(/[%\\:*?"<>|\p{Cc}]/gu, (one) => (one === "*" ? "%2A" : encodeURIComponent(one)));
}

/** From the project's folder. */
export function versionPath(ref: VersionRef, part: "" | ".evaluation" = ""): string {
  return `${VERSIONS_FOLDER}/${inFileName(formatRef(ref))}${part}.json`;
}

export function refOfFile(fileName: string): VersionRef | undefined {
  try {
    return fileName.endsWith(".json") ? parseRef(decodeURIComponent(fileName.slice(0, -5))) : undefined;
  } catch {
    // A "%" that begins no escape: the file is someone else's.
    return undefined;
  }
}

/** For text that can only mean a version. */
export function refOf(text: string): VersionRef {
  const ref = parseRef(text);
  if (!ref) throw new UserError(notARef(text));
  return ref;
}

export function notARef(text: string): string {
  return `"${text}" names no version. Write the workflow's name and a number, as in "${text.split("@")[0] || "name"}@1".`;
}
