import * as fs from "node:fs/promises";
import { caseFileOf } from "../../language/project/check-case-files.ts";
import type { Document } from "../../language/project/document.ts";
import type { Project } from "../../language/project/project.ts";
import { derived } from "../../language/remembered.ts";
import type { FileOutline, SuiteOutline } from "../../protocol/outline.ts";
import type { Opened } from "../workspace.ts";
import { outlineOf } from "./outline.ts";

type Filed = Pick<SuiteOutline, "cases" | "error">;

async function readFiled(document: Document, project: Project): Promise<Filed> {
  const { readCaseFile } = await import("../../language/project/case-file.ts");
  return readCaseFile(document, project, fs).then(
    (filed) => ({ cases: filed.map(({ testCase: { id, tags = [] } }) => ({ id, tags })) }),
    (error: Error) => ({ cases: [], error: error.message }),
  );
}

/** Every lens asks for the outline, and a large file is read once for them all. */
const lastRead = derived(
  (_document: Document): { stamp?: string; tested?: Document; filed?: Promise<Filed> } => ({}),
);

export async function filedOf(document: Document, project: Project): Promise<Filed> {
  const path = caseFileOf(document, project) ?? "";
  const stamp = await fs.stat(path).then(({ mtimeMs, size }) => `${mtimeMs} ${size}`, String);
  const [last, tested] = [lastRead(document), project.testedBy(document)];
  if (last.stamp !== stamp || last.tested !== tested)
    Object.assign(last, { stamp, tested, filed: readFiled(document, project) });
  return last.filed as Promise<Filed>;
}

/** The outline, with the cases that its tests take from other files. */
export async function outlineWithFiledCases(opened: Opened): Promise<FileOutline | null> {
  const { file, project } = opened;
  const outline = outlineOf(opened);
  for (const suite of outline?.suites ?? []) {
    const document = file.documents.find(
      ({ kind, name, enabled }) => kind === "Tests" && enabled && name === suite.name,
    );
    if (!document || caseFileOf(document, project) === undefined) continue;
    const { cases, error } = await filedOf(document, project);
    Object.assign(suite, { cases: [...suite.cases, ...cases], error });
  }
  return outline;
}
