import { dirname } from "node:path";
import * as vscode from "vscode";
import { findInWorkspace } from "./agent-files.ts";
import { showFailure } from "./editor/messages.ts";
import type { LanguageService } from "./language-service.ts";

/** The folders of the workspace's projects. One above the workspace is known only from its files' outlines. */
export async function findProjects(): Promise<string[]> {
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
  const markers = await findInWorkspace("**/agentgraph.yaml");
  return [...new Set([...folders, ...markers.map((marker) => dirname(marker.fsPath))])];
}

/** Calls `open` once for each project, and once more when the workspace becomes trusted. */
export function watchProjects(
  language: LanguageService,
  open: (root: string) => Promise<unknown>,
): vscode.Disposable {
  const known = new Set<string>();
  const add = (root: string): void => {
    if (known.has(root)) return;
    known.add(root);
    open(root).catch(showFailure);
  };
  const search = async (): Promise<void> => (await findProjects()).forEach(add);
  void search();
  return vscode.Disposable.from(
    language.onDidSeeProject(add),
    vscode.workspace.onDidChangeWorkspaceFolders(search),
    vscode.workspace.onDidGrantWorkspaceTrust(() => {
      for (const root of known) open(root).catch(showFailure);
    }),
  );
}
