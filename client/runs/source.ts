import { dirname } from "node:path";
import * as vscode from "vscode";
import type { SourceParams } from "../../protocol/runner.ts";

/** A file as the editor has it. Every unsaved file goes along, since any may be a prompt that it uses. */
export function sourceOf(file: vscode.Uri): SourceParams {
  const unsaved = vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && uri.scheme === "file",
  );
  return {
    file: file.fsPath,
    workspaceFolder: vscode.workspace.getWorkspaceFolder(file)?.uri.fsPath ?? dirname(file.fsPath),
    unsaved: Object.fromEntries(unsaved.map((document) => [document.uri.fsPath, document.getText()])),
  };
}
