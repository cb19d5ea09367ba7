import * as vscode from "vscode";
import { reveal } from "./reveal.ts";

/** Notifications and prompts turn `[text](command:…)` into a link, and a model's words must not become one. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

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

/** The editor would draw `$(name)` in a label as an icon. */
export function plain(text: string): string {
  return text.replaceAll("$(", String.raw`\$(`);
}
