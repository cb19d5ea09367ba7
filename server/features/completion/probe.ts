import { isAgentPath, SourceFile } from "../../../language/project/source-file.ts";
import { lineEnd, lineStart } from "../../../language/yaml/lines.ts";
import { type Cursor, cursorAt } from "../../cursor.ts";

/** Typed at the cursor, so that the parser itself says what stands there. It is a word to YAML and to Liquid. */
export const MARK = "zzcursorzz";

export interface Probe extends Cursor {
  /** The key or the text that the cursor is in, up to the cursor. */
  before: string;
  /** The line had no colon, so a key that is chosen needs one. */
  needsColon: boolean;
  /** The cursor is where a list's next dash would be. */
  needsDash?: boolean;
}

const CLOSERS: Record<string, string> = { "{": "}", "[": "]" };

/** What would close the quotes and brackets that a line leaves open. */
function closersFor(line: string): string {
  const open: string[] = [];
  let previous = "";
  for (const character of line) {
    const last = open.at(-1);
    const startsValue = /^[:\-,[{]?$/.test(previous);
    if (character === last) open.pop();
    else if (last === '"' || last === "'") continue;
    else if (startsValue && /["'[{]/.test(character)) open.push(CLOSERS[character] ?? character);
    if (character !== " ") previous = character;
  }
  return open.reverse().join("");
}

/** Ways to make the half-typed line whole, the likeliest first. */
function repairs(head: string, tail: string): { line: string; needsColon: boolean; needsDash?: boolean }[] {
  const typed = head + MARK + tail;
  const isBareWord = /^\uFEFF?\s*(?:- +)*[^\s:"'[{#]*$/.test(head) && /^[^\s:]*\s*$/.test(tail);
  const closers = closersFor(typed);
  return [
    ...(isBareWord ? [{ line: `${typed.trimEnd()}:`, needsColon: true }] : []),
    ...(isBareWord && !head.includes("- ")
      ? [{ line: `${typed.trimEnd().replace(/\S/, "- $&")}:`, needsColon: true, needsDash: true }]
      : []),
    { line: typed, needsColon: !/^[^\s:,}]*["']?\s*:/.test(tail) },
    ...(closers === "" ? [] : [{ line: typed + closers, needsColon: true }]),
  ];
}

export function probe(file: SourceFile, offset: number): Probe | undefined {
  const { text, path } = file;
  if (!file.isCandidate || (!isAgentPath(path) && file.documents.length === 0)) return undefined;
  const [start, end] = [lineStart(text, offset), lineEnd(text, offset)];
  let best: { found: Probe; errors: number } | undefined;
  for (const { line, ...needs } of repairs(text.slice(start, offset), text.slice(offset, end))) {
    const repaired = new SourceFile(path, text.slice(0, start) + line + text.slice(end), file);
    const cursor = cursorAt(repaired, start + line.indexOf(MARK) + 1);
    const marked = cursor && (cursor.isOnKey ? cursor.located.path.at(-1) : cursor.located.node.value);
    if (!cursor || typeof marked !== "string" || !marked.includes(MARK)) continue;
    const errors = cursor.document.yaml.problems.filter(({ code }) => code === "yaml-syntax").length;
    if (!best || errors < best.errors)
      best = { found: { ...cursor, ...needs, before: marked.slice(0, marked.indexOf(MARK)) }, errors };
    if (errors === 0) break;
  }
  return best?.found;
}
