import { isDeepStrictEqual } from "node:util";
import type { Json } from "../json.ts";
import { type TextEdit, UserError } from "../problems.ts";
import type { Document } from "../project/document.ts";
import { SourceFile } from "../project/source-file.ts";
import { applyEdits } from "../yaml/edits.ts";
import { rewrite } from "../yaml/rewrite.ts";
import { pasteSteps } from "./clipboard.ts";
import { Draft } from "./draft.ts";
import type { WorkflowEdit } from "./edit.ts";
import { keepUnwrittenRoutes, route } from "./routes.ts";
import { addStep, deleteSteps, LAYOUT, moveSteps } from "./steps.ts";
import { addTool, removeTools } from "./tools.ts";

function apply(draft: Draft, edit: WorkflowEdit): void {
  switch (edit.type) {
    case "add":
      return addStep(draft, edit);
    case "delete":
      return deleteSteps(draft, edit.steps);
    case "route":
      return route(draft, edit.step, edit.signal, edit.to);
    case "addTool":
      return addTool(draft, edit.agent, edit.step);
    case "removeTool":
      return removeTools(draft, draft.step(edit.agent), new Set([edit.tool]));
    case "set":
      return draft.set(
        [...(edit.step === undefined ? [] : draft.pathOf(edit.step)), ...edit.path],
        edit.value,
      );
    case "move":
      return moveSteps(draft, edit.positions);
    case "autoLayout":
      return draft.set(LAYOUT, undefined);
    case "paste":
      return pasteSteps(draft, edit.text);
  }
}

/** Reads the new text back, so that an edit can never mean more, or less, than was asked. */
function saysExactly(file: SourceFile, edits: TextEdit[], document: Document, value: Json): boolean {
  const { documents } = new SourceFile(file.path, applyEdits(file.text, edits), file);
  return (
    isDeepStrictEqual(
      documents.map((one) => one.value),
      file.documents.map((one) => (one === document ? value : one.value)),
    ) && documents[file.documents.indexOf(document)]?.isReadable === true
  );
}

/** The text edits that make the changes, and the ids of the steps that they add. */
export function editWorkflow(
  file: SourceFile,
  document: Document,
  changes: WorkflowEdit[],
): { edits: TextEdit[]; added: string[] } {
  if (!document.isReadable || !document.workflow)
    throw new UserError("The workflow's YAML has an error. Fix it in the text first.");
  const draft = new Draft(document.value);
  for (const change of changes) apply(draft, change);
  keepUnwrittenRoutes(draft, document.workflow);
  const edits = rewrite(file.text, document.yaml.root, draft.value, draft.written);
  if (!saysExactly(file, edits, document, draft.value)) {
    throw new UserError(
      "This change would alter other parts of the file, as happens when a YAML anchor shares them. Make it in the text.",
    );
  }
  return { edits, added: draft.added };
}
