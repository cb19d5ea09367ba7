import { inputFieldsOf } from "../../language/graph/input-fields.ts";
import { stepsOf } from "../../language/graph/workflow.ts";
import { asList, valueAt } from "../../language/json.ts";
import { reachedFrom } from "../../language/project/calls.ts";
import type { Document, DocumentFile } from "../../language/project/document.ts";
import type { Project } from "../../language/project/project.ts";
import { isWrite, type Step } from "../../language/steps/step.ts";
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

function isRemembering({ value, reads }: Step): boolean {
  return (
    valueAt(value, ["agent", "memory"]) !== undefined ||
    reads.some(({ segments }) => segments[0].key === "history")
  );
}

function isReadingAttachments({ kind, value, reads }: Step): boolean {
  return (
    kind === "ReadAttachment" ||
    asList(valueAt(value, ["agent", "tools"])).some(
      (tool) => valueAt(tool, ["builtin"]) === "read_attachment",
    ) ||
    reads.some(({ segments: [name, field] }) => name.key === "run" && field?.key === "attachments")
  );
}

function workflowOutline(document: Document, project: Project): WorkflowOutline {
  const { workflow, name, file, yaml } = document;
  const input = document.spec?.input;
  const steps = [...reachedFrom(document, project).keys()].flatMap((reached) =>
    (reached.workflow ? stepsOf(reached.workflow) : []).map(({ id, step }) => ({
      step,
      id: reached === document ? id : `${reached.name}/${id}`,
    })),
  );
  return {
    name,
    range: contentRange(file, locateRoot(yaml.root)),
    line: document.positionOf(["kind"]).line,
    input,
    inputFields: workflow && input === undefined ? inputFieldsOf(workflow) : [],
    writes: steps.filter(({ step }) => isWrite(step)).map(({ id }) => id),
    remembers: steps.some(({ step }) => isRemembering(step)),
    readsAttachments: steps.some(({ step }) => isReadingAttachments(step)),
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
    workflows: documents
      .filter(({ kind }) => kind === "Workflow")
      .map((document) => workflowOutline(document, project)),
    suites: documents.filter(({ kind, enabled }) => kind === "Tests" && enabled).map(suiteOutline),
    connections: documents
      .filter(({ kind, enabled }) => kind === "Connection" && enabled)
      .map((document) => ({ name: document.name, line: document.positionOf(["kind"]).line })),
  };
}
