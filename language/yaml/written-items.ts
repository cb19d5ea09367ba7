/** A list's items as their author wrote them, to be put into another text. */
import { isDeepStrictEqual } from "node:util";
import { blockStart, columnAt, commentedEnd } from "./blocks.ts";
import { lineStart } from "./lines.ts";
import { parseYaml } from "./parse.ts";
import type { Located } from "./tree.ts";
import { writeItem } from "./write.ts";

/** The comments that stand right above a dash, and no deeper than it. */
function commentsBefore(text: string, dash: number): number {
  const comment = new RegExp(`^ {0,${columnAt(text, dash)}}#`);
  let start = lineStart(text, dash);
  while (start > 0 && comment.test(text.slice(lineStart(text, start - 1), start)))
    start = lineStart(text, start - 1);
  return start;
}

/** Its lines, with the dash in the first column. An item that cannot stand alone, as with an alias, is written anew. */
export function writtenItem(text: string, list: Located, item: Located): string[] {
  const { value } = item.node;
  if (!list.node.flow) {
    const dash = blockStart(text, item);
    const indent = new RegExp(`^ {0,${columnAt(text, dash)}}`);
    const lines = text
      .slice(commentsBefore(text, dash), commentedEnd(text, item))
      .split(/\r?\n/)
      .map((line) => line.replace(indent, ""));
    const [alone] = parseYaml(`${lines.join("\n")}\n`).documents;
    if (alone?.problems.length === 0 && isDeepStrictEqual(alone.root.value, [value])) return lines;
  }
  return writeItem(value, "  ");
}
