import * as vscode from "vscode";
import { wholeLines } from "./ranges.ts";

/** The group where the file is already open, else one that shows text, so that the graph is not covered. */
export function columnFor(uri: vscode.Uri): vscode.ViewColumn {
  const groups = vscode.window.tabGroups.all;
  const isText = (tab?: vscode.Tab): boolean => tab?.input instanceof vscode.TabInputText;
  const isFile = ({ input }: vscode.Tab): boolean =>
    input instanceof vscode.TabInputText && input.uri.toString() === uri.toString();
  const group =
    groups.find(({ tabs }) => tabs.some(isFile)) ??
    groups.find(({ activeTab }) => activeTab === undefined || isText(activeTab));
  return group?.viewColumn ?? vscode.ViewColumn.Beside;
}

let highlight: vscode.Disposable | undefined;

/** Marks the lines until the cursor leaves. Selecting them would let the next keystroke replace them. */
function highlightLines(editor: vscode.TextEditor, range: vscode.Range): void {
  highlight?.dispose();
  const style = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.rangeHighlightBackground"),
  });
  editor.setDecorations(style, [editor.document.validateRange(wholeLines(range))]);
  highlight = vscode.Disposable.from(
    style,
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
      if (textEditor === editor && !editor.selection.active.isEqual(range.start)) highlight?.dispose();
    }),
  );
}

export async function reveal({ uri, range }: vscode.Location, { focus }: { focus: boolean }): Promise<void> {
  const editor = await vscode.window.showTextDocument(uri, {
    viewColumn: columnFor(uri),
    preserveFocus: !focus,
  });
  editor.selection = new vscode.Selection(range.start, range.start);
  // From the margin: the end of a long line would scroll the text sideways.
  editor.revealRange(
    new vscode.Range(range.start.line, 0, range.end.line, 0),
    vscode.TextEditorRevealType.InCenterIfOutsideViewport,
  );
  highlightLines(editor, range);
}
