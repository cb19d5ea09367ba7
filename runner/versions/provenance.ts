import { text } from "node:stream/consumers";
import { normalPath } from "../../language/project/files.ts";
import type { Snapshot } from "../../language/project/snapshot.ts";
import type { Version } from "../../language/versions/file.ts";
import { Failure } from "../failure.ts";
import type { Host } from "../host.ts";
import { startProcess } from "../processes/start.ts";

/** Gives nothing where there is no git, no repository or no such value. */
async function git(root: string, ...args: string[]): Promise<string | undefined> {
  try {
    const child = await startProcess({ command: "git", args, env: {}, cwd: root });
    const [output, { code }] = await Promise.all([text(child.stdout), child.ended]);
    return code === 0 ? output.trim() : undefined;
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

function sourcesOf(root: Snapshot): string[] {
  const paths = [root, ...root.callees].flatMap(({ file, files, models, connections, knowledge, tables }) => [
    file,
    ...Object.keys(files).map(normalPath),
    ...[models, connections, knowledge, tables]
      .flatMap((resources = {}) => Object.values<{ origin?: { file: string } }>(resources))
      .flatMap(({ origin }) => origin?.file ?? []),
  ]);
  return [...new Set(paths)];
}

export async function provenanceOf(
  snapshot: Snapshot,
  root: string,
  host: Host,
  unsaved: string[] = [],
): Promise<Pick<Version, "author" | "git">> {
  const sources = sourcesOf(snapshot);
  const status = ["--no-optional-locks", "--literal-pathspecs", "status", "--porcelain", "--ignored", "--"];
  const [name, revision, changes] = await Promise.all([
    git(root, "config", "user.name"),
    git(root, "rev-parse", "HEAD"),
    git(root, ...status, ...sources),
  ]);
  return {
    author: name || host.user,
    git: revision
      ? { revision, dirty: changes !== "" || sources.some((path) => unsaved.includes(path)) }
      : null,
  };
}
