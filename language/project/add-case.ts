import { isDeepStrictEqual } from "node:util";
import { Document as Yaml, isScalar, visit } from "yaml";
import type { TestCase } from "../documents/tests.ts";
import { asList, type Json, valueAt } from "../json.ts";
import { type TextEdit, UserError } from "../problems.ts";
import { freeName } from "../suggest.ts";
import { applyEdits, contentEnd, lineBreakOf } from "../yaml/edits.ts";
import { lineEnd, lineStart } from "../yaml/lines.ts";
import { childrenOf, type Located, locate } from "../yaml/tree.ts";
import type { Document, DocumentFile } from "./document.ts";
import type { Project } from "./project.ts";
import { SourceFile } from "./source-file.ts";

export interface AddedCase {
  /** As it is before the edit. */
  file: DocumentFile;
  edit: TextEdit;
  /** Where the case is after it. */
  place: { file: DocumentFile; located: Located };
}

function casesOf(tests: Document | undefined): Located[] {
  const list = tests && locate(tests.yaml.root, ["spec", "cases"]);
  return list?.path.length === 2 && list.node.items ? childrenOf(list) : [];
}

function linesOf(value: unknown): string[] {
  const yaml = new Yaml(value, { aliasDuplicateObjects: false });
  visit(yaml, { Seq: (_key, list) => void (list.flow = list.items.every(isScalar)) });
  return yaml
    .toString({
      lineWidth: 0,
      blockQuote: false,
      flowCollectionPadding: false,
      defaultStringType: "PLAIN",
      singleQuote: false,
      doubleQuotedAsJSON: true,
    })
    .trimEnd()
    .split("\n");
}

function afterLastCase(tests: Document, testCase: TestCase): TextEdit {
  const { text } = tests.file;
  const list = locate(tests.yaml.root, ["spec", "cases"]);
  const end = contentEnd(text, casesOf(tests).at(-1) as Located);
  if (list.node.flow) return { start: end, end, text: `, ${JSON.stringify(testCase)}` };
  const indent = lineBreakOf(text) + " ".repeat(list.start - lineStart(text, list.start));
  const at = lineEnd(text, end);
  return {
    start: at,
    end: at,
    text: linesOf([testCase])
      .map((line) => indent + line)
      .join(""),
  };
}

function asNewDocument({ file: { text }, name }: Document, testCase: TestCase, project: Project): TextEdit {
  const metadata = { name: freeName(name, new Set(project.namesOf("Tests"))) };
  const lines = linesOf({ kind: "Tests", metadata, spec: { workflow: name, cases: [testCase] } });
  const opening = text.endsWith("\n") ? [] : [""];
  return {
    start: text.length,
    end: text.length,
    text: [...opening, "---", ...lines, ""].join(lineBreakOf(text)),
  };
}

/** One insertion that adds a case to the workflow's tests, or else adds tests to the end of its file. */
export function addCaseTo(workflow: Document, wanted: TestCase, project: Project): AddedCase {
  const all = project
    .documentsOf("Tests")
    .filter((one) => one.enabled && project.testedBy(one) === workflow && casesOf(one).length > 0);
  const tests = all.find(({ file }) => file === workflow.file) ?? all[0];
  const ids = new Set(asList(tests?.spec?.cases).map((one) => valueAt(one, ["id"])));
  const testCase = { ...wanted, id: freeName(wanted.id, ids) };
  const { file } = tests ?? workflow;
  const edit = tests ? afterLastCase(tests, testCase) : asNewDocument(workflow, testCase, project);

  // Read back, since broken YAML or an alias could make the text mean something else.
  const after = new SourceFile(file.path, applyEdits(file.text, [edit]));
  const changed = after.documents.at(tests ? file.documents.indexOf(tests) : -1);
  const located = casesOf(changed).at(-1);
  if (
    !located ||
    !changed?.isReadable ||
    !isDeepStrictEqual(changed.spec?.cases, [...asList(tests?.spec?.cases), testCase as Json])
  )
    throw new UserError(
      `The case cannot be added to ${project.relative(file.path)}. Fix its errors, or write out the list under "cases".`,
    );
  return { file, edit, place: { file: after, located } };
}
