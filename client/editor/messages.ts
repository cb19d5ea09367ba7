import * as vscode from "vscode";
import { plain, withoutLinks } from "./escaping.ts";
import { reveal } from "./reveal.ts";

const BRIEF_MS = 8000;

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function showFailure(error: unknown): void {
  void vscode.window.showErrorMessage(withoutLinks(messageOf(error)));
}

export async function showProblem(message: string, place: vscode.Location): Promise<void> {
  const where = `${vscode.workspace.asRelativePath(place.uri)}:${place.range.start.line + 1}`;
  if (await vscode.window.showErrorMessage(withoutLinks(`${where}: ${message}`), "Go to Error")) {
    await reveal(place, { focus: true });
  }
}

/** For what needs no answer, and can be missed. */
export function showBriefly(icon: string, text: string): void {
  vscode.window.setStatusBarMessage(`$(${icon}) ${plain(text)}`, BRIEF_MS);
}
