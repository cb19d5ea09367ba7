/** The smallest text edits that give a YAML document another value. */
import { isDeepStrictEqual } from "node:util";
import { isObject, type Json } from "../json.ts";
import type { TextEdit } from "../problems.ts";
import { alignEntries, alignItems, type Pair } from "./align.ts";
import { ahead, blockEnd, blockStart, columnAt, commentedEnd } from "./blocks.ts";
import { contentEnd, lineBreakOf, writeKey } from "./edits.ts";
import { lineEnd, lineStart } from "./lines.ts";
import { childrenOf, type Located, locateRoot, type YamlNode } from "./tree.ts";
import { writeEntry, writeInline, writeItem, writeValue } from "./write.ts";

const isKept = ({ old, value }: Pair): boolean => old !== undefined && value !== undefined;
const isAlias = ({ key, start }: Located): boolean => key !== undefined && start < key.start;

/** The lines of items that come from another text, by the very object that is their value. */
export type WrittenItems = Map<Json, string[]>;

class Rewriter {
  readonly edits: TextEdit[] = [];
  private readonly text: string;
  private readonly lineBreak: string;
  /** One level, as the file has it. */
  private readonly indent: string;
  private readonly written: WrittenItems;

  constructor(text: string, root: Located, written: WrittenItems) {
    this.written = written;
    this.text = text;
    this.lineBreak = lineBreakOf(text);
    const nested = childrenOf(root).find(({ node }) => node.entries && !node.flow);
    this.indent = " ".repeat(
      Math.max(1, nested ? columnAt(text, nested.start) - columnAt(text, root.start) : 2),
    );
  }

  private put(start: number, end: number, text: string): void {
    this.edits.push({ start, end, text });
  }

  private lines(lines: string[], column: number): string {
    return lines.map((line) => this.lineBreak + (line && " ".repeat(column) + line)).join("");
  }

  private item(value: Json): string[] {
    return this.written.get(value) ?? writeItem(value, this.indent);
  }

  private valueEnd(child: Located): number {
    const afterKey = child.key?.end ?? 0;
    return isAlias(child)
      ? afterKey + ahead(this.text, /\s*:\s*\*[^\s,\]}]+/y, afterKey).length
      : Math.max(afterKey, contentEnd(this.text, child));
  }

  change(old: Located, value: Json, inFlow: boolean): void {
    if (isDeepStrictEqual(old.node.value, value)) return;
    const { entries, items, flow } = old.node;
    const pairs =
      entries && isObject(value)
        ? alignEntries(old, value)
        : items && Array.isArray(value)
          ? alignItems(old, value)
          : [];
    if (isAlias(old) || !pairs.some(isKept)) this.replace(old, value, inFlow);
    else if (flow) this.changeFlow(old, pairs);
    else this.changeBlock(pairs);
  }

  private changeFlow({ start, end }: Located, pairs: Pair[]): void {
    // Between the items of several lines there may be comments, so only an item and its own comma can go.
    const isOneLine = lineEnd(this.text, start) >= end;
    let after: number | undefined;
    let leading = "";
    for (const { key, old, value } of pairs) {
      if (!old) {
        const written = (key === undefined ? "" : `${writeKey(key)}: `) + writeInline(value ?? null);
        if (after === undefined) leading += `${written}, `;
        else this.put(after, after, `, ${written}`);
        continue;
      }
      const [from, to] = [(old.key ?? old).start, this.valueEnd(old)];
      if (value !== undefined) {
        if (leading !== "" && after === undefined) this.put(from, from, leading);
        this.change(old, value, true);
        after = to;
      } else if (after !== undefined && isOneLine) {
        this.put(after, to, "");
        after = to;
      } else this.put(from, to + ahead(this.text, /\s*,[ ]*/y, to).length, "");
    }
  }

  private changeBlock(pairs: Pair[]): void {
    const { text } = this;
    const olds = pairs.flatMap(({ old }) => old ?? []);
    const first = blockStart(text, olds[0] as Located);
    const column = columnAt(text, first);
    const blankAfter = (child: Located): string => ahead(text, /\r?\n(?=\r?\n)/y, commentedEnd(text, child));
    const gap = olds.length > 1 && olds[0] && !olds[0].key ? blankAfter(olds[0]) : "";
    let previous: Located | undefined;
    for (const [index, { key, old, value }] of pairs.entries()) {
      if (!old) {
        const added = value ?? null;
        const lines = key === undefined ? this.item(added) : writeEntry(key, added, this.indent);
        const at = previous ? commentedEnd(text, previous) : lineEnd(text, lineStart(text, first) - 2);
        this.put(at, at, previous ? gap + this.lines(lines, column) : this.lines(lines, column) + gap);
        continue;
      }
      previous = old;
      if (value !== undefined) {
        this.change(old, value, false);
        continue;
      }
      const [start, end] = [blockStart(text, old), blockEnd(text, old)];
      const line = lineStart(text, start);
      if (text.slice(line, start).trim() !== "") {
        // It shares its line with a dash, which stays for the next entry.
        const isNextKept = pairs[index + 1]?.value !== undefined;
        this.put(start, end + (isNextKept ? ahead(text, /\s*/y, end).length : 0), "");
        continue;
      }
      const lineBreak = text[line - 2] === "\r" ? line - 2 : line - 1;
      const hasGap = gap !== "" && old !== olds[0] && text.endsWith(gap, lineBreak);
      this.put(lineBreak - (hasGap ? gap.length : 0), end, "");
    }
  }

  private replace(old: Located, value: Json, inFlow: boolean): void {
    const { text } = this;
    const { key, start, node } = old;
    const end = this.valueEnd(old);
    const mark = isAlias(old) || start >= end ? "" : (text[start] ?? "");
    const wasBlockText = mark === "|" || mark === ">";
    const wasInline = mark !== "" && !wasBlockText && (node.flow === true || !(node.entries ?? node.items));
    const column = inFlow ? 0 : columnAt(text, blockStart(text, old));
    const textIndent = wasBlockText ? ahead(text, /(?<=\n) +(?=\S)/g, start).slice(column) : "";
    const isPasted = Array.isArray(value) && value.some((item) => this.written.has(item));
    const [head, ...below] =
      inFlow || (!key && wasInline)
        ? [` ${writeInline(value)}`]
        : isPasted
          ? ["", ...value.flatMap((item) => this.item(item)).map((line) => line && this.indent + line)]
          : writeValue(String(old.path.at(-1)), value, textIndent || this.indent, wasBlockText);

    if (wasInline && below.length === 0) return this.put(start, end, requoted(value, mark) ?? head.slice(1));
    if (inFlow) return this.put(key?.end ?? start, end, key ? `:${head}` : head);
    const from = key ? key.end : blockStart(text, old) + 1;
    // The comment on the first line stays there, where it cannot become part of a block of text.
    const comment = wasInline
      ? text.slice(end, lineEnd(text, end))
      : (/\s+#.*/.exec(key || wasBlockText ? text.slice(from, lineEnd(text, from)) : "")?.[0] ?? "");
    this.put(from, blockEnd(text, old), (key ? ":" : "") + head + comment + this.lines(below, column));
  }
}

function requoted(value: Json, quote: string): string | undefined {
  if (typeof value !== "string") return undefined;
  if (quote === "'" && !/\p{Cc}/u.test(value)) return `'${value.replaceAll("'", "''")}'`;
  return quote === '"' ? JSON.stringify(value) : undefined;
}

/** In order, and none touching another. Anchors can make them mean more than `value`, so check the result. */
export function rewrite(
  text: string,
  root: YamlNode,
  value: Json,
  written: WrittenItems = new Map(),
): TextEdit[] {
  const rewriter = new Rewriter(text, locateRoot(root), written);
  rewriter.change(locateRoot(root), value, false);
  const joined: TextEdit[] = [];
  for (const edit of rewriter.edits.sort((one, other) => one.start - other.start || one.end - other.end)) {
    const last = joined.at(-1);
    if (last && last.end >= edit.start)
      Object.assign(last, { end: Math.max(last.end, edit.end), text: last.text + edit.text });
    else joined.push(edit);
  }
  return joined;
}
