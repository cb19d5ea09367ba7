import * as vscode from "vscode";

export async function openNewFile(name: string, text: string) {
  const uri = vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, name);
  await vscode.workspace.fs.writeFile(uri, Buffer.from(text));
  return (await vscode.window.showTextDocument(uri)).document;
}

export function rangeOf(document: vscode.TextDocument, text: string) {
  const start = document.getText().indexOf(text);
  if (start < 0) throw new Error(`The document does not hold "${text}".`);
  return new vscode.Range(document.positionAt(start), document.positionAt(start + text.length));
}

/** Changes the text without saving it. */
export async function replace(document: vscode.TextDocument, text: string, replacement: string) {
  const editor = await vscode.window.showTextDocument(document);
  await editor.edit((edit) => edit.replace(rangeOf(document, text), replacement));
}

export function moveCursorTo(text: string) {
  const editor = vscode.window.activeTextEditor;
  const { start } = rangeOf(editor.document, text);
  editor.selection = new vscode.Selection(start, start);
}

export function execute(command: string, ...args: unknown[]) {
  return vscode.commands.executeCommand(command, ...args);
}

export async function lenses({ uri }: vscode.TextDocument) {
  const found = await vscode.commands.executeCommand<vscode.CodeLens[]>(
    "vscode.executeCodeLensProvider",
    uri,
  );
  return found.map(({ command }) => command.title);
}

export function run({ uri }: vscode.TextDocument, input: unknown) {
  return execute("agentGraph.run", { uri: uri.toString(), input });
}

export async function listed({ uri }: vscode.TextDocument) {
  const suites = await execute("vscode.testing.getTestsInFile", uri);
  return suites.map((path) => path.at(-1));
}
