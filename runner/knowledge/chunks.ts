import type { Chunking } from "../../language/documents/knowledge.ts";
import type { DocumentText } from "../documents/to-text.ts";
import { Failure } from "../failure.ts";

/** Where a cut may fall, the best first: before a heading, a paragraph, a sentence, a line, a word. */
const BREAKS = [
  /\n(?=#{1,6} )/g,
  /\n(?<!^#{1,6} .*\n)[ \t]*\n/gm,
  /[.!?]["')”]?\s|[。！？।؟]/g,
  /\n/g,
  /\s/g,
];
/** A better break is not worth a chunk that is shorter than this share of the size. */
const SHORTEST_SHARE = 1 / 3;
/** A document is indexed at once, and each of its chunks takes memory meanwhile. */
const MOST_CHUNKS = 200_000;

interface Span {
  start: number;
  text: string;
}

export interface Chunk {
  /** Where a reader finds it: `lines 3-9`, `page 2` or `part 4`. */
  place: string;
  text: string;
}

/** The length of the chunk that begins the text, which is too long to be one. */
function cutOf(text: string, { size, overlap }: Chunking): number {
  const shortest = Math.max(size * SHORTEST_SHARE, overlap * 1.5);
  for (const pattern of BREAKS) {
    const ends = Array.from(text.matchAll(pattern), (found) => found.index + found[0].length);
    const end = ends.findLast((offset) => offset <= size) ?? 0;
    if (end > shortest) return end;
  }
  return text.slice(0, size).isWellFormed() ? size : size - 1;
}

/** How much of a chunk's end the next one repeats: from the start of a word, where there are words. */
function repeatedOf(chunk: string, overlap: number): number {
  if (overlap === 0) return 0;
  const end = chunk.slice(-overlap - 1);
  const start = chunk.trimEnd().includes(" ") ? end.search(/(?<=\s)|$/) : 1;
  return end.length - start - (end.slice(start).isWellFormed() ? 0 : 1);
}

function spansOf(text: string, chunking: Chunking): Span[] {
  const spans: Span[] = [];
  const visible = /\S/g;
  const length = text.trimEnd().length;
  for (let found = visible.exec(text); found; found = visible.exec(text)) {
    const start = found.index;
    const isLast = length - start <= chunking.size;
    // A few characters more, to see whether a heading follows.
    const end = isLast ? length : start + cutOf(text.slice(start, start + chunking.size + 7), chunking);
    const chunk = text.slice(start, end);
    spans.push({ start, text: chunk.trimEnd() });
    if (isLast) break;
    visible.lastIndex = end - repeatedOf(chunk, chunking.overlap);
  }
  return spans;
}

export function splitText(text: string, chunking: Chunking): string[] {
  return spansOf(text.replaceAll("\r\n", "\n"), chunking).map((span) => span.text);
}

function lineBreaksIn(text: string): number {
  return text.split("\n").length - 1;
}

function chunksByLine(whole: string, chunking: Chunking): Chunk[] {
  let [line, counted] = [1, 0];
  return spansOf(whole, chunking).map(({ start, text }) => {
    line += lineBreaksIn(whole.slice(counted, start));
    counted = start;
    const last = line + lineBreaksIn(text);
    return { place: last === line ? `line ${line}` : `lines ${line}-${last}`, text };
  });
}

/** No chunk spans two pages. */
export function chunksOf(source: string, { pieces, unit }: DocumentText, chunking: Chunking): Chunk[] {
  const chunks = pieces.flatMap((piece, page) =>
    unit === "line"
      ? chunksByLine(piece, chunking)
      : splitText(piece, chunking).map((text, part) => ({
          place: unit === "page" ? `page ${page + 1}` : `part ${part + 1}`,
          text,
        })),
  );
  if (chunks.length <= MOST_CHUNKS) return chunks;
  throw new Failure(
    "invalid_input",
    `"${source}" makes more than 200,000 chunks. Raise "chunking.size", or split it.`,
  );
}
