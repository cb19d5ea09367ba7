import * as vscode from "vscode";
import type { DocumentKind } from "../language/documents/registry.ts";

/** The registry would load every schema for anyone who opens any YAML. Its type keeps this list whole. */
const KINDS: Record<DocumentKind, true> = {
  Workflow: true,
  AgentModel: true,
  Knowledge: true,
  Connection: true,
  ModelDefinition: true,
  Tests: true,
  Deployment: true,
  Project: true,
};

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
  if (document.languageId === "agent-yaml") return true;
  const text = document.getText();
  const kinds = Array.from(text.matchAll(/^kind:\s*["']?(\w+)/gm), (found) => found[1] ?? "");
  return kinds.some((kind) => Object.hasOwn(KINDS, kind)) && !/^apiVersion:/m.test(text);
}

/** A quick look, so that other YAML and JSON start no process. The language server's importers decide. */
export function mayBeImportable(document: vscode.TextDocument): boolean {
  if (document.uri.scheme !== "file" || !["yaml", "json"].includes(document.languageId)) return false;
  const marks =
    /\btuvl\/v|^kind: ProjectConfig|\b(?:system_prompt|workflow_configs|mcp_servers)"?:|"kind"\s*:\s*"(?:in|out)put"/m;
  return marks.test(document.getText());
}
