import { existsSync } from "node:fs";
import { join, parse } from "node:path";
import * as vscode from "vscode";
import { freeName } from "../../language/suggest.ts";
import { importSource } from "../../protocol/import.ts";
import type { LanguageService } from "../language-service.ts";

/** The Explorer passes a URI, and the quick fix `{uri}`. With `out`, nothing is asked. */
export type ImportArgument = vscode.Uri | { uri: string; out?: string } | undefined;

async function chooseSource(): Promise<vscode.Uri | undefined> {
  // Windows and Linux have no dialog that takes either.
  const items = [
    {
      label: "$(folder) A folder",
      detail: "A tuvl project, or several Kionga or CAIPE files",
      isFolder: true,
    },
    { label: "$(file) A file", detail: "A Kionga graph, or a CAIPE agent or seed file", isFolder: false },
  ];
  const picked = await vscode.window.showQuickPick(items, {
    title: "Import",
    placeHolder: "What is there to import?",
  });
  if (!picked) return undefined;
  const { isFolder } = picked;
  const chosen = await vscode.window.showOpenDialog({
    canSelectFolders: isFolder,
    canSelectFiles: !isFolder,
    openLabel: "Import",
  });
  return chosen?.[0];
}

function chooseOut(source: vscode.Uri): Thenable<string | undefined> {
  const open = vscode.workspace.getWorkspaceFolder(source) ?? vscode.workspace.workspaceFolders?.[0];
  const parent = open?.uri.fsPath ?? parse(source.fsPath).dir;
  const name = freeName("imported", { has: (taken) => existsSync(join(parent, taken)) });
  const value = join(parent, name);
  return vscode.window.showInputBox({
    title: "Import",
    prompt: "The folder for the new project. No file in it is replaced.",
    value,
    valueSelection: [value.length - name.length, value.length],
    ignoreFocusOut: true,
    validateInput: (typed) => (parse(typed).root === "" ? "Give the folder's whole path." : undefined),
  });
}

export async function importFiles(language: LanguageService, argument: ImportArgument): Promise<void> {
  const given = argument instanceof vscode.Uri ? { uri: argument.toString() } : argument;
  const source = given ? vscode.Uri.parse(given.uri) : await chooseSource();
  if (!source) return;
  const out = given?.out ?? (await chooseOut(source));
  if (out === undefined) return;
  // The files are read from the disk.
  await vscode.workspace.textDocuments
    .find(({ uri, isDirty }) => isDirty && uri.fsPath === source.fsPath)
    ?.save();
  const { format, written, report, reportFile, problems } = await language.request(importSource, {
    source: source.fsPath,
    out,
  });
  const agents = written.filter((path) => path.endsWith(".agent.yaml"));
  const first = agents.find((path) => path.startsWith(join(out, "workflows"))) ?? agents[0];
  if (first)
    await vscode.window.showTextDocument(vscode.Uri.file(first), {
      preview: false,
      viewColumn: vscode.ViewColumn.One,
    });
  await vscode.commands.executeCommand("markdown.showPreviewToSide", vscode.Uri.file(reportFile));
  const needsWork =
    report.some(({ verdict }) => verdict === "todo") || problems.some(({ severity }) => severity === "error");
  void vscode.window.showInformationMessage(
    `Imported from ${format}.${needsWork ? " See what is left to do." : ""}`,
  );
}
