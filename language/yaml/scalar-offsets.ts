import type { Span } from "../problems.ts";
import { lineEnd } from "./lines.ts";

const ESCAPE_LENGTHS: Record<string, number> = { x: 4, u: 6, U: 10 };
const ESCAPED_BLANK = /^\\(?:[nrt \t\r\n]|(?:x|u00|U000000)(?:20|0[9aAdD]))/;

function isBlank(character: string | undefined): boolean {
  return character === " " || character === "\n" || character === "\r" || character === "\t";
}

/**
 * For each character of a scalar's value, and for its end, the offset in the file.
 * Folding and indentation change only white space, so the other characters pair up in order.
 */
export function scalarOffsets(text: string, scalar: Span, value: string): Uint32Array {
  const style = text[scalar.start];
  let at = scalar.start;
  if (style === '"' || style === "'") at++;
  else if (style === "|" || style === ">") at = lineEnd(text, at);

  const isEscape = (): boolean => style === '"' && text[at] === "\\";
  /** Steps over one blank, written out or escaped. */
  const passBlank = (): boolean => {
    const escaped = isEscape() ? ESCAPED_BLANK.exec(text.slice(at, at + 10))?.[0] : undefined;
    const length = escaped?.length ?? Number(isBlank(text[at]));
    at += length;
    return length > 0;
  };
  const offsets = new Uint32Array(value.length + 1);
  for (let index = 0; index < value.length; index++) {
    const character = value[index];
    if (!isBlank(character)) while (passBlank());
    offsets[index] = Math.min(at, scalar.end);
    if (isBlank(character)) passBlank();
    else if (isEscape()) {
      const letter = text[at + 1] ?? "";
      if (letter === "U" && (value.codePointAt(index) ?? 0) > 0xffff) offsets[++index] = at;
      at += ESCAPE_LENGTHS[letter] ?? 2;
    } else at += style === "'" && character === "'" ? 2 : 1;
  }
  offsets[value.length] = Math.min(at, scalar.end);
  return offsets;
}

/** The place in the file of a part of a scalar's value. */
export function spanWithin(text: string, scalar: Span, value: string, part: Span, known?: Uint32Array): Span {
  const offsets = known ?? scalarOffsets(text, scalar, value);
  const start = offsets[part.start] ?? scalar.start;
  if (part.end <= part.start) return { start, end: start };
  const last = offsets[part.end - 1] ?? scalar.end;
  const isEscape = text[last] === "\\" || (text[last] === "'" && text[scalar.start] === "'");
  return { start, end: isEscape ? (offsets[part.end] ?? scalar.end) : Math.min(last + 1, scalar.end) };
}
