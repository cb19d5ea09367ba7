import * as vscode from "vscode";
import type { WorkflowRef } from "../../protocol/webview.ts";
import { isYaml } from "../agent-files.ts";
import { itemAt } from "../editor/ranges.ts";
import type { LanguageService } from "../language-service.ts";
import { workflowsOf } from "../workflows/choose-workflow.ts";

/** Reports the cursor's workflow whenever the user moves the cursor. Typing is not moving. */
export function followCursor(
  language: LanguageService,
  moved: (workflow: WorkflowRef) => void,
): vscode.Disposable {
  const versionAtLastMove = new WeakMap<vscode.TextDocument, number>();
  const { Mouse } = vscode.TextEditorSelectionChangeKind;

  async function report(editor: vscode.TextEditor | undefined): Promise<void> {
    if (!editor || !isYaml(editor.document)) return;
    versionAtLastMove.set(editor.document, editor.document.version);
    const workflows = workflowsOf(await language.outline(editor.document.uri));
    const workflow = workflows.length === 1 ? workflows[0] : itemAt(workflows, editor.selection.active);
    if (workflow) moved(workflow.ref);
  }

  for (const document of vscode.workspace.textDocuments) versionAtLastMove.set(document, document.version);
  return vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(report),
    vscode.window.onDidChangeTextEditorSelection(async ({ textEditor, kind }) => {
      const { document } = textEditor;
      const typed = kind !== Mouse && versionAtLastMove.get(document) !== document.version;
      if (typed) versionAtLastMove.set(document, document.version);
      else await report(textEditor);
    }),
  );
}
