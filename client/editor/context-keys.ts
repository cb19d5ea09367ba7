import * as vscode from "vscode";

/** Sets `agentGraph.<key>`, which a `when` of package.json reads. */
export function setContext(key: string, value: unknown): void {
  void vscode.commands.executeCommand("setContext", `agentGraph.${key}`, value);
}
