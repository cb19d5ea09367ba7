import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import envPaths from "env-paths";

export const repository: string = resolve(import.meta.dirname, "../..");
export const examples: string = join(repository, "examples");

/** Large downloads live outside the repository, so that every clone shares them. */
export const downloads: string = resolve(
  process.env.AGENTGRAPH_DOWNLOADS ?? envPaths("agent-graph", { suffix: "" }).cache,
);

export async function temporaryFolder(): Promise<string> {
  // The editor keeps sockets in its profile, and the usual folder of macOS makes their paths too long.
  const parent = process.platform === "darwin" ? "/tmp" : tmpdir();
  return realpath(await mkdtemp(join(parent, "agent-graph-")));
}

/** Retries, because a process that was just ended may still be writing its logs there. */
export function removeFolder(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true, maxRetries: 10 });
}
