/** Quick inputs hold one line, so a longer text is written in an editor, as a commit's message is. */
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as vscode from "vscode";

function tabsOf(file: vscode.Uri): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter(({ input }) => input instanceof vscode.TabInputText && input.uri.fsPath === file.fsPath);
}

async function untilClosed(file: vscode.Uri): Promise<void> {
  const { document } = await vscode.window.showTextDocument(file, { preview: false });
  await vscode.commands.executeCommand("cursorBottom");
  const { promise: closed, resolve } = Promise.withResolvers<void>();
  const command = `agentGraph.finishText.${crypto.randomUUID()}`;
  const lens = new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), {
    title: "$(check) Continue (or save and close this tab)",
    command,
  });
  const subscriptions = vscode.Disposable.from(
    vscode.commands.registerCommand(command, async () => {
      if (await document.save()) await vscode.window.tabGroups.close(tabsOf(file));
    }),
    vscode.languages.registerCodeLensProvider(
      { language: document.languageId },
      { provideCodeLenses: (asked) => (asked === document ? [lens] : []) },
    ),
    vscode.window.tabGroups.onDidChangeTabs(() => tabsOf(file).length === 0 && resolve()),
  );
  await closed;
  subscriptions.dispose();
}

/** Gives the text as it was saved when its tab closed. */
export async function editLongText(fileName: string, text: string): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "agentgraph-"));
  try {
    const path = join(folder, fileName);
    await writeFile(path, text);
    await untilClosed(vscode.Uri.file(path));
    return (await readFile(path, "utf8")).replaceAll("\r\n", "\n").trim();
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
