import * as vscode from "vscode";
import type { Range } from "../../protocol/outline.ts";

export function toRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

export function toLocation(uri: string, range: Range): vscode.Location {
  return new vscode.Location(vscode.Uri.parse(uri), toRange(range));
}

/** From the runner's positions, which count from 1. */
export function fileLocation(path: string, line = 1, column = 1): vscode.Location {
  return new vscode.Location(vscode.Uri.file(path), new vscode.Position(line - 1, column - 1));
}

/** A range that ends at the start of a line has nothing on that line. */
export function wholeLines({ start, end }: Range): vscode.Range {
  const last = end.character === 0 && end.line > start.line ? end.line - 1 : end.line;
  return new vscode.Range(start.line, 0, last, Number.MAX_SAFE_INTEGER);
}

/** The item whose lines hold a position, its indentation included; of nested ones, the innermost. */
export function itemAt<Item extends { range: Range }>(
  items: Item[],
  position: vscode.Position,
): Item | undefined {
  const onLine = items.filter(({ range }) => wholeLines(range).contains(position));
  const latest = Math.max(...onLine.map(({ range }) => range.start.line));
  const innermost = onLine.filter(({ range }) => range.start.line === latest);
  return innermost.findLast(({ range }) => toRange(range).contains(position)) ?? innermost[0];
}
