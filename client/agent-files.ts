import * as vscode from "vscode";

export const AGENT_DOCUMENTS = [
  { language: "agent-yaml", scheme: "file" },
  { language: "yaml", scheme: "file" },
];

export function isYaml(document: vscode.TextDocument): boolean {
  return vscode.languages.match(AGENT_DOCUMENTS, document) > 0;
}

export function findInWorkspace(pattern: string, limit?: number): Thenable<vscode.Uri[]> {
  return vscode.workspace.findFiles(pattern, "**/node_modules/**", limit);
}

export function isAgentDocument(document: vscode.TextDocument): boolean {
  if (!isYaml(document)) return false;
  const text = document.getText();
  return (
    document.languageId === "agent-yaml" ||
    (/^kind:\s*["']?(Workflow|AgentModel|Connection|Tests|Project)\b/m.test(text) &&
      !/^apiVersion:/m.test(text))
  );
}
