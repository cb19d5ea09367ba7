import { stringify } from "yaml";
import type { Json } from "../json.ts";
import type { TextEdit } from "../problems.ts";
import { lineEnd, lineStart } from "./lines.ts";
import { childOf, childrenOf, type Located } from "./tree.ts";

export function lineBreakOf(text: string): string {
  return text[text.indexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
}

/** The edits must not overlap. */
export function applyEdits(text: string, edits: readonly TextEdit[]): string {
  let [changed, taken] = ["", 0];
  for (const edit of edits.toReversed().sort((one, other) => one.start - other.start)) {
    changed += text.slice(taken, edit.start) + edit.text;
    taken = edit.end;
  }
  return changed + text.slice(taken);
}

/** A scalar as it must be written anywhere, inside braces too. */
export function writeScalar(value: Json): string {
  if (value === null) return "";
  const plain = stringify(value, { lineWidth: 0 }).trimEnd();
  return typeof value === "string" && (plain !== value || /[,[\]{}]/.test(value))
    ? JSON.stringify(value)
    : plain;
}

export function writeKey(key: string): string {
  return /^(?:true|false)$/.test(key) ? key : writeScalar(key);
}

function inFlowStyle([key, ...inner]: string[], value: Json): string {
  return `${writeKey(key ?? "")}: ${inner.length > 0 ? `{ ${inFlowStyle(inner, value)} }` : writeScalar(value)}`;
}

/** The end of a node's own text, without the blank lines and comments that follow it. */
export function contentEnd(text: string, located: Located): number {
  const last = located.node.flow
    ? undefined
    : childrenOf(located)
        .filter(({ start }) => start >= located.start)
        .at(-1);
  if (last) return Math.max(contentEnd(text, last), last.key?.end ?? 0);
  let { end } = located;
  while (end > located.start && /\s/.test(text[end - 1] ?? "")) end--;
  return end;
}

/** Adds `keys[0]: keys[1]: … value` to a mapping, in its own style, leaving every other byte alone. */
export function addEntry(text: string, mapping: Located, keys: string[], value: Json): TextEdit | undefined {
  const [key = "", ...inner] = keys;
  const existing = childOf(mapping, key);
  if (existing) {
    // A mapping that an alias or a merge brought here is shared with others.
    const isOwn = existing.start >= mapping.start;
    return inner.length > 0 && isOwn ? addEntry(text, existing, inner, value) : undefined;
  }
  if (!mapping.node.entries) return undefined;
  if (mapping.node.flow) {
    let end = mapping.end - 1;
    while (/[\s,]/.test(text[end - 1] ?? "")) end--;
    const last = childrenOf(mapping).at(-1);
    const at = Math.min(end, last && last.end > mapping.start ? last.end : end);
    return { start: at, end: at, text: `${last ? ", " : ""}${inFlowStyle(keys, value)}` };
  }
  const indent = " ".repeat(
    mapping.start - lineStart(text, mapping.start) - Number(text[0] === "\uFEFF" && mapping.start === 1),
  );
  const at = lineEnd(text, contentEnd(text, mapping));
  return { start: at, end: at, text: `${lineBreakOf(text)}${indent}${inFlowStyle(keys, value)}` };
}
