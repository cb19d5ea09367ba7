import { join } from "node:path";
import type { Document } from "./document.ts";
import type { Project } from "./project.ts";

export function knownToolsFolder({ root }: Project): string {
  return join(root, ".agentgraph", "tools");
}

/** Where testing a connection leaves its server's tools, so that completion never has to connect. */
export function knownToolsPath({ file, name }: Document, project: Project): string {
  return join(knownToolsFolder(project), project.relative(file.path), `${encodeURIComponent(name)}.json`);
}
