import type { Span } from "../problems.ts";

/** A block list of steps or cases, cut at its dashes. */
export interface SplitList extends Span {
  indent: number;
  items: Span[];
}

const LIST_START = /^ +(?:steps|cases):(?:[ \t]+(?:#.*)?)?\r?\n(?:[ \t]*(?:#.*)?\r?\n)*(?=( +)-\s)/gm;

/**
 * Finds the long lists by indentation alone. In YAML an item's lines are indented further than its
 * dash, so each item can be parsed by itself: an edit then costs one item, and an open quote spoils one.
 */
export function splitLists(text: string): SplitList[] {
  // A directive would apply to the items too.
  if (/^\uFEFF?%/m.test(text)) return [];
  const lists: SplitList[] = [];
  const listStart = new RegExp(LIST_START);
  for (let found = listStart.exec(text); found; found = listStart.exec(text)) {
    const list = splitList(text, listStart.lastIndex, found[1]?.length ?? 0);
    lists.push(list);
    listStart.lastIndex = list.end;
  }
  return lists;
}

function splitList(text: string, start: number, indent: number): SplitList {
  // Blank lines, comments and closing brackets may stand anywhere, and stay with the item above.
  const outdented = new RegExp(`\\n(?= {0,${indent}}(?![ \\]}]|[ \\t]*(?:[#\\r\\n]|$)))`, "g");
  const dash = new RegExp(` {${indent}}-(?:\\s|$)`, "y");
  const items: Span[] = [];
  let end = start;
  do {
    outdented.lastIndex = end;
    const next = outdented.test(text) ? outdented.lastIndex : text.length;
    items.push({ start: end, end: next });
    dash.lastIndex = end = next;
  } while (dash.test(text));
  return { start, end, indent, items };
}
