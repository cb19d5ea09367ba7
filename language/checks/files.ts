import { posix } from "node:path";
import type { Finding } from "../problems.ts";
import type { Document } from "../project/document.ts";
import { normalPath, pathFault } from "../project/files.ts";
import type { Project } from "../project/project.ts";
import { derived } from "../remembered.ts";
import { didYouMean, shortlister } from "../suggest.ts";

const indexOf = derived((paths: Set<string>) => ({
  byName: Map.groupBy(paths, (path) => posix.basename(path)),
  like: shortlister([...paths]),
}));

export function checkFiles(document: Document, project: Project): Finding[] {
  const { allPaths } = project;
  return document.usesOf("file").flatMap(({ text, path }): Finding | [] => {
    const fault = pathFault(text);
    if (fault) return { code: "invalid-value", path, message: fault };
    const wanted = normalPath(text);
    if (text === "" || !allPaths || allPaths.has(wanted)) return [];
    const complaint = `The project has no file "${text}".`;
    // People often write the path from the workflow's own folder, or just the file's name.
    const { byName, like } = indexOf(allPaths);
    const [elsewhere] = byName.get(posix.basename(wanted)) ?? [];
    if (elsewhere)
      return {
        code: "unknown-file",
        path,
        replacement: elsewhere,
        message: `${complaint} Paths start at the project's folder. Did you mean "${elsewhere}"?`,
      };
    return {
      code: "unknown-file",
      path,
      ...didYouMean(
        complaint,
        wanted,
        like(wanted),
        "Paths start at the project's folder, and ignored folders are not read.",
      ),
    };
  });
}
