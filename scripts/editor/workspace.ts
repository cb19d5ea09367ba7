import { cp } from "node:fs/promises";
import { basename, join } from "node:path";

/** A developer's own runs and keys would change what the tests see. */
const personalFiles = new Set([".agentgraph", ".env"]);

/** Copies `folder` into `parent` under the same name, so that tests may edit and run what it holds. */
export async function copyWorkspace(folder: string, parent: string): Promise<string> {
  const copy = join(parent, basename(folder));
  await cp(folder, copy, { recursive: true, filter: (path) => !personalFiles.has(basename(path)) });
  return copy;
}
