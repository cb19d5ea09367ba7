import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { CallChannel } from "../steps/executor.ts";

let scratch: string | undefined;

/** This process's own, and gone with it. */
function scratchFolder(): string {
  if (scratch !== undefined) return scratch;
  const folder = mkdtempSync(join(tmpdir(), "agentgraph-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 2 }));
  return (scratch = folder);
}

/** The folder whose `.agentgraph` holds what can be rebuilt. A worker's project may be read-only. */
export function cacheRoot(projectRoot: string, { data }: Pick<CallChannel, "data">): string {
  return data?.isShared ? scratchFolder() : projectRoot;
}
