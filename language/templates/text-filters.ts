/** Text is measured in code points, as Liquid's `.size` is, but never cut inside what shows as one character. */
import { toText } from "../json.ts";
import { parseJson } from "../parse-json.ts";
import { asNumber, describeValue } from "./operators.ts";

let segmenter: Intl.Segmenter | undefined;

function characterAt(text: string, offset: number): Intl.SegmentData | undefined {
  segmenter ??= new Intl.Segmenter("en");
  return segmenter.segment(text).containing(offset);
}

function sizeOf(text: string): number {
  return text.length - (text.match(/[\u{10000}-\u{10ffff}]/gu)?.length ?? 0);
}

/** The offset after so many code points, moved out of any character that it falls in. */
function cutAfter(text: string, codePoints: number, towards: "start" | "end"): number {
  let offset = 0;
  for (let passed = 0; passed < codePoints && offset < text.length; passed++)
    offset += (text.codePointAt(offset) ?? 0) > 0xffff ? 2 : 1;
  const character = characterAt(text, offset);
  if (!character || character.index === offset) return offset;
  return character.index + (towards === "end" ? character.segment.length : 0);
}

function numberFor(filter: string, value: unknown): number {
  const number = asNumber(value);
  if (number === undefined) throw new Error(`"${filter}" needs a number, but got ${describeValue(value)}`);
  return number;
}

type TextFilter = (text: string, ...rest: unknown[]) => unknown;

/** These replace Liquid's own where the value is a text. */
export const MENDED_FILTERS: Record<string, TextFilter> = {
  size: sizeOf,
  first: (text) => characterAt(text, 0)?.segment ?? "",
  last: (text) => characterAt(text, text.length - 1)?.segment ?? "",
  slice(text, start, length = 1) {
    const written = numberFor("slice", start);
    const from = written < 0 ? sizeOf(text) + written : written;
    if (from < 0) return "";
    return text.slice(cutAfter(text, from, "end"), cutAfter(text, from + numberFor("slice", length), "end"));
  },
};

/** These take any value, as it prints. */
export const TEXT_FILTERS: Record<string, TextFilter> = {
  truncate(text, length = 50, ellipsis = "...") {
    const most = numberFor("truncate", length);
    const ending = toText(ellipsis);
    return sizeOf(text) <= most
      ? text
      : text.slice(0, cutAfter(text, most - sizeOf(ending), "start")) + ending;
  },
  swapcase: (text) =>
    text.replaceAll(/(\p{Lu}+)|\p{Ll}+/gu, (letters, capitals) =>
      capitals ? letters.toLowerCase() : letters.toUpperCase(),
    ),
  insert(text, position, addition) {
    const written = numberFor("insert", position);
    const at = cutAfter(text, written < 0 ? sizeOf(text) + written : written, "end");
    return text.slice(0, at) + toText(addition) + text.slice(at);
  },
  parse_json(text) {
    try {
      return parseJson(text);
    } catch {
      throw new Error(`"parse_json" needs JSON, but got ${describeValue(text)}`);
    }
  },
};
