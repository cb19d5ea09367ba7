import * as vscode from "vscode";
import type { Json } from "../../protocol/events.ts";
import type { FileOutline, WorkflowOutline } from "../../protocol/outline.ts";
import type { WorkflowRef } from "../../protocol/webview.ts";
import { findInWorkspace, isYaml } from "../agent-files.ts";
import { showProblem } from "../editor/messages.ts";
import { itemAt } from "../editor/ranges.ts";
import type { LanguageService } from "../language-service.ts";

/** What a lens, a view or a user's keybinding passes to a command. */
export type WorkflowRequest = Partial<WorkflowRef> & { input?: Json };
export type WorkflowArgument = WorkflowRequest | vscode.Uri | undefined;

export interface Workflow extends WorkflowOutline {
  ref: WorkflowRef;
}

export function workflowsOf(file: FileOutline | undefined): Workflow[] {
  if (!file) return [];
  return file.workflows.map((workflow, index) => ({
    ...workflow,
    ref: { uri: file.uri, name: workflow.name, index },
  }));
}

async function pickAmong(workflows: Workflow[]): Promise<Workflow | undefined> {
  if (workflows.length === 1) return workflows[0];
  const items = workflows.map((workflow) => ({
    label: workflow.name,
    description: vscode.workspace.asRelativePath(vscode.Uri.parse(workflow.ref.uri)),
    workflow,
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder: "Choose a workflow" }))?.workflow;
}

async function pickInWorkspace(
  language: LanguageService,
  name: string | undefined,
): Promise<Workflow | undefined> {
  const files = await findInWorkspace("**/*.{yaml,yml}");
  const outlines = await Promise.all(files.map((file) => language.outline(file)));
  const workflows = outlines
    .flatMap(workflowsOf)
    .filter((workflow) => name === undefined || workflow.name === name);
  if (workflows.length > 0) return pickAmong(workflows.sort((a, b) => a.name.localeCompare(b.name)));
  const named = name === undefined ? "" : ` named "${name}"`;
  throw new Error(
    `There is no workflow${named} here. Write one in an *.agent.yaml file, with "kind: Workflow".`,
  );
}

/** The workflow that a command means: the one it names, the one at the cursor, or one that the user picks. */
export async function chooseWorkflow(
  language: LanguageService,
  { uri, name, index }: WorkflowRequest,
): Promise<Workflow | undefined> {
  const active = vscode.window.activeTextEditor;
  const activeFile =
    active && isYaml(active.document) && name === undefined ? active.document.uri : undefined;
  const file = uri === undefined ? activeFile : vscode.Uri.parse(uri);
  const outline = file && (await language.outline(file));
  if (!file || !outline) return pickInWorkspace(language, name);

  const workflows = workflowsOf(outline);
  const cursor = active?.document.uri.toString() === file.toString() ? active.selection.active : undefined;
  const meant =
    name === undefined
      ? cursor && itemAt(workflows, cursor)
      : (workflows.find((workflow) => workflow.name === name) ?? workflows[index ?? -1]);
  if (meant) return meant;
  if (workflows.length > 0) return pickAmong(workflows);

  const error = vscode.languages
    .getDiagnostics(file)
    .find(({ severity }) => severity === vscode.DiagnosticSeverity.Error);
  if (!error) return pickInWorkspace(language, name);
  void showProblem(error.message, new vscode.Location(file, error.range));
  return undefined;
}
