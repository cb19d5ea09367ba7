import { isDeepStrictEqual } from "node:util";
import type { TestCase } from "../documents/tests.ts";
import { asList, type Json, type JsonObject, valueAt } from "../json.ts";
import { type TextEdit, UserError } from "../problems.ts";
import { freeName } from "../suggest.ts";
import { applyEdits, lineBreakOf } from "../yaml/edits.ts";
import { rewrite } from "../yaml/rewrite.ts";
import { type Located, locate } from "../yaml/tree.ts";
import { writeEntry } from "../yaml/write.ts";
import type { Document, DocumentFile } from "./document.ts";
import type { Project } from "./project.ts";
import { SourceFile } from "./source-file.ts";

export interface AddedCase {
  /** As it is before the edits. */
  file: DocumentFile;
  edits: TextEdit[];
  /** Where the case is after them. */
  place: { file: DocumentFile; located: Located };
}

function asNewDocument({ file: { text }, name }: Document, testCase: Json, project: Project): TextEdit {
  const metadata = { name: freeName(name, new Set(project.namesOf("Tests"))) };
  const value = { kind: "Tests", metadata, spec: { workflow: name, cases: [testCase] } };
  const lines = Object.entries(value).flatMap(([key, inner]) => writeEntry(key, inner, "  "));
  const opening = text.endsWith("\n") ? [] : [""];
  return {
    start: text.length,
    end: text.length,
    text: [...opening, "---", ...lines, ""].join(lineBreakOf(text)),
  };
}

/** The edits that add a case to the workflow's tests, or else add tests to the end of its file. */
export function addCaseTo(workflow: Document, wanted: TestCase, project: Project): AddedCase {
  const all = project.documentsOf("Tests").filter((one) => one.enabled && project.testedBy(one) === workflow);
  const tests = all.find(({ file }) => file === workflow.file) ?? all[0];
  const earlier = asList(tests?.spec?.cases ?? undefined);
  const testCase = {
    ...wanted,
    id: freeName(wanted.id, new Set(earlier.map((one) => valueAt(one, ["id"])))),
  } as Json;
  const cases = [...earlier, testCase];
  const { file } = tests ?? workflow;
  const edits = tests
    ? rewrite(file.text, tests.yaml.root, { ...(tests.value as JsonObject), spec: { ...tests.spec, cases } })
    : [asNewDocument(workflow, testCase, project)];

  // Read back, since broken YAML or an alias could make the text mean something else.
  const after = new SourceFile(file.path, applyEdits(file.text, edits));
  const changed = after.documents.at(tests ? file.documents.indexOf(tests) : -1);
  if (!changed?.isReadable || !isDeepStrictEqual(changed.spec?.cases, cases))
    throw new UserError(
      `The case cannot be added to ${project.relative(file.path)}. Fix its errors, or write out the list under "cases".`,
    );
  return {
    file,
    edits,
    place: { file: after, located: locate(changed.yaml.root, ["spec", "cases", earlier.length]) },
  };
}
