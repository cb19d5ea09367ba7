import * as vscode from "vscode";
import type { Workflow } from "../workflows/choose-workflow.ts";

/** The paths of the files to attach. Undefined when the user backs out. */
export async function askAttachments({
  name,
  ref,
  readsAttachments,
}: Workflow): Promise<string[] | undefined> {
  if (!readsAttachments) return [];
  const title = `Run ${name}`;
  const choice = await vscode.window.showQuickPick(
    [
      { label: "$(attach) Attach files...", attaches: true },
      { label: "$(play) Run without files", attaches: false },
    ],
    { title, placeHolder: "This workflow reads attached files", ignoreFocusOut: true },
  );
  if (!choice?.attaches) return choice && [];
  const defaultUri = vscode.Uri.joinPath(vscode.Uri.parse(ref.uri), "..");
  const files = await vscode.window.showOpenDialog({
    title,
    defaultUri,
    canSelectMany: true,
    openLabel: "Attach",
  });
  return files?.map(({ fsPath }) => fsPath);
}
