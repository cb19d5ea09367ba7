import * as vscode from "vscode";

export const UNTRUSTED =
  "Workflows and tests do not run in Restricted Mode, because they can call servers with your credentials. Trust this workspace to run them.";

/** Whether anything may run. If not, tells the user why. */
export function requireTrust(): boolean {
  if (vscode.workspace.isTrusted) return true;
  void vscode.window.showWarningMessage(UNTRUSTED, "Manage Workspace Trust").then((chosen) => {
    if (chosen) void vscode.commands.executeCommand("workbench.trust.manage");
  });
  return false;
}
