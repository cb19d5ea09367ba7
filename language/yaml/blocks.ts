/** Where an entry or an item in block style begins and ends. */
import { contentEnd } from "./edits.ts";
import { lineEnd, lineStart } from "./lines.ts";
import type { Located } from "./tree.ts";

export function ahead(text: string, pattern: RegExp, offset: number): string {
  pattern.lastIndex = offset;
  return pattern.exec(text)?.[0] ?? "";
}

export function columnAt(text: string, offset: number): number {
  return text.slice(lineStart(text, offset), offset).replace("\uFEFF", "").length;
}

/** Its key, or its dash. */
export function blockStart(text: string, { key, start }: Located): number {
  if (key) return key.start;
  let dash = start;
  do dash = text.lastIndexOf("-", dash - 1);
  while (dash > 0 && !/^[ -]*- ?$/.test(text.slice(lineStart(text, dash), dash + 1)));
  return dash;
}

/** The end of its last line. An alias has no place in the tree, so the indentation has the last word. */
export function blockEnd(text: string, child: Located): number {
  const start = blockStart(text, child);
  const end = lineEnd(text, Math.max(start, contentEnd(text, child)));
  const deeper = `(?:(?:\\r?\\n[ \\t]*(?:#.*)?)*?\\r?\\n {${columnAt(text, start) + 1},}[^\\s#].*)*`;
  return end + ahead(text, new RegExp(deeper, "y"), end).length;
}

/** The same, past the comments that follow it and are indented as a part of it. */
export function commentedEnd(text: string, child: Located): number {
  const end = blockEnd(text, child);
  const comments = `(?:\\r?\\n {${columnAt(text, blockStart(text, child)) + 1},}#.*)*`;
  return end + ahead(text, new RegExp(comments, "y"), end).length;
}
