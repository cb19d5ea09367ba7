/** A file of another system gets one hint that offers the import, in place of its errors. */
import { isError, type Problem } from "../problems.ts";
import { checkFile } from "../project/check.ts";
import type { Project } from "../project/project.ts";
import { isAgentPath, type SourceFile } from "../project/source-file.ts";
import { importerOf } from "./importers.ts";

/** It marks the first line that is no comment. */
export function importHint(path: string, text: string): Problem | undefined {
  // A file named as ours keeps its errors, even where a wrong key is one that another system has.
  const importer = isAgentPath(path) ? undefined : importerOf(path, text);
  if (!importer) return undefined;
  const { 0: line = "", index: start = 0 } = /^[^#\n\r-].*/m.exec(text) ?? {};
  const message = `This is a ${importer.name} file. To run it here, import it with "Agent Graph: Import" or "agentgraph import".`;
  return { code: "foreign-format", message, start, end: start + Math.min(line.length, 80) };
}

/** Kept apart from `checkFile`, so that a run never loads the importers. A file that is valid here needs no import. */
export function checkOrHint(file: SourceFile, project: Project): Problem[] {
  const problems = checkFile(file, project);
  const hint = problems.some(isError) ? importHint(file.path, file.text) : undefined;
  return hint ? [hint] : problems;
}
