import { nameTypesOf } from "../../language/graph/name-types.ts";
import { isArgumentAt } from "../../language/graph/tools.ts";
import { stepsOf, type Workflow } from "../../language/graph/workflow.ts";
import { asList, valueAt } from "../../language/json.ts";
import { isReservedName } from "../../language/names.ts";
import type { Document, DocumentFile } from "../../language/project/document.ts";
import { isWrite } from "../../language/steps/step.ts";
import { contentEnd } from "../../language/yaml/edits.ts";
import { childrenOf, type Located, locate, locateRoot } from "../../language/yaml/tree.ts";
import type { FileOutline, Range, SuiteOutline, WorkflowOutline } from "../../protocol/outline.ts";
import { rangeOf, uriOf } from "../places.ts";
import type { Opened } from "../workspace.ts";

/** Without the blank lines and comments after it. */
export function contentRange(file: DocumentFile, located: Located): Range {
  return rangeOf(file, { start: located.start, end: contentEnd(file.text, located) });
}

/** The items of `spec.steps` or `spec.cases`. */
export function itemsOf({ yaml }: Document, list: "steps" | "cases"): Located[] {
  const located = locate(yaml.root, ["spec", list]);
  return located.path.length === 2 && located.node.items ? childrenOf(located) : [];
}

/** The names that are taken for fields of the input, since nothing else gives them. */
export function inputFieldsOf(workflow: Workflow): string[] {
  const { writers } = nameTypesOf(workflow);
  const fields = stepsOf(workflow).flatMap((node) =>
    node.step.reads.flatMap(({ segments: [name, field], path }) => {
      if (isArgumentAt(node, path, String(name.key))) return [];
      if (name.key === "input")
        return typeof field?.key === "string" && !/^(?:size|first|last)$/.test(field.key) ? field.key : [];
      return isReservedName(String(name.key)) || writers.has(String(name.key)) ? [] : String(name.key);
    }),
  );
  return [...new Set(fields)];
}

function workflowOutline(document: Document): WorkflowOutline {
  const { workflow, name, file, yaml } = document;
  const input = document.spec?.input;
  return {
    name,
    range: contentRange(file, locateRoot(yaml.root)),
    line: document.positionOf(["kind"]).line,
    input,
    inputFields: workflow && input === undefined ? inputFieldsOf(workflow) : [],
    writes: document.steps.filter(({ step }) => isWrite(step)).map(({ id }) => id),
  };
}

function suiteOutline(document: Document): SuiteOutline {
  const cases = itemsOf(document, "cases").flatMap((item) => {
    const id = valueAt(item.node.value, ["id"]);
    const tags = asList(valueAt(item.node.value, ["tags"])).filter((tag) => typeof tag === "string");
    return typeof id === "string" ? { id, tags, range: contentRange(document.file, item) } : [];
  });
  return { name: document.name, range: contentRange(document.file, locateRoot(document.yaml.root)), cases };
}

export function outlineOf({ file, project }: Opened): FileOutline | null {
  const { documents } = file;
  if (documents.length === 0) return null;
  return {
    uri: uriOf(file.path),
    root: project.root,
    workflows: documents.filter(({ kind }) => kind === "Workflow").map(workflowOutline),
    suites: documents.filter(({ kind, enabled }) => kind === "Tests" && enabled).map(suiteOutline),
    connections: documents
      .filter(({ kind, enabled }) => kind === "Connection" && enabled)
      .map((document) => ({ name: document.name, line: document.positionOf(["kind"]).line })),
  };
}
