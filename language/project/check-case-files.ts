/** The one check that reads a file, and so stands apart from `checkFile`. */
import { join } from "node:path";
import { valueAt } from "../json.ts";
import { isError, type Problem } from "../problems.ts";
import type { Document } from "./document.ts";
import { normalPath } from "./files.ts";
import { Placer } from "./place.ts";
import type { Project } from "./project.ts";
import type { SourceFile } from "./source-file.ts";

export function caseFileOf({ kind, spec }: Document, { root }: Project): string | undefined {
  const written = kind === "Tests" ? valueAt(spec, ["cases_from", "file"]) : undefined;
  return typeof written === "string" ? join(root, normalPath(written)) : undefined;
}

/** Those whose file of cases is worth reading. An error in the document itself would come back once for each row. */
export function testsWithCaseFiles(file: SourceFile, project: Project, problems: Problem[]): Document[] {
  return file.documents.filter(
    (document) =>
      document.enabled &&
      caseFileOf(document, project) !== undefined &&
      !problems.some(
        (one) => isError(one) && one.start >= document.yaml.start && one.start <= document.yaml.end,
      ),
  );
}

/** `refusal` is the message that `readCaseFile` threw. Each of its lines is shown on the file's name. */
export function caseFileProblems(tests: Document, project: Project, refusal: string | undefined): Problem[] {
  const path = caseFileOf(tests, project) ?? "";
  const placer = new Placer(tests);
  return (refusal?.split("\n") ?? []).map((line) =>
    placer.problemOf({
      code: "invalid-case-file",
      path: ["spec", "cases_from", "file"],
      message: line.startsWith(path) ? project.relative(path) + line.slice(path.length) : line,
    }),
  );
}
