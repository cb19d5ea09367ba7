import * as vscode from "vscode";
import type { Json } from "../../protocol/events.ts";
import type { GraphNode } from "../../protocol/outline.ts";
import type { RunResult } from "../../protocol/results.ts";
import { showProblem } from "../editor/messages.ts";
import { itemAt, toLocation } from "../editor/ranges.ts";
import type { LanguageService } from "../language-service.ts";
import type { Workflow } from "../workflows/choose-workflow.ts";
import type { Opening, PlaygroundView } from "./playground-view.ts";

interface Parts {
  language: LanguageService;
  playground: PlaygroundView;
}

/** An inline step counts as the step that holds it, since a run can end only after that one. */
function stepAtCursor(nodes: GraphNode[], uri: string): string {
  const editor = vscode.window.activeTextEditor;
  const steps = nodes.filter(({ role, holder, tool }) => !role && holder === undefined && !tool);
  const step = editor?.document.uri.toString() === uri && itemAt(steps, editor.selection.active);
  if (!step) throw new Error("Put the cursor in the step to run up to. It cannot be a tool or a note.");
  return step.id;
}

export async function runWorkflow(
  { language, playground }: Parts,
  workflow: Workflow,
  opening: Opening,
): Promise<RunResult | undefined> {
  // The runner would refuse it too, but only after the user had typed an input.
  const error = (await language.graph(workflow.ref)).problems.find(({ severity }) => severity === "error");
  if (error) return void showProblem(error.message, toLocation(workflow.ref.uri, error.range));
  return playground.open(workflow, opening);
}

export async function runToCursor(
  parts: Parts,
  workflow: Workflow,
  input: Json | undefined,
): Promise<RunResult | undefined> {
  const { picture } = await parts.language.graph(workflow.ref);
  return runWorkflow(parts, workflow, {
    input,
    until: picture && stepAtCursor(picture.nodes, workflow.ref.uri),
  });
}
