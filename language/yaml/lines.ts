import { partitionPoint } from "../search.ts";

export interface Position {
  /** Both count from 0, the second in UTF-16 units. */
  line: number;
  character: number;
}

/** Converts between offsets and positions in one text. */
export class Lines {
  private readonly starts = [0];
  private readonly length: number;

  constructor(text: string) {
    this.length = text.length;
    for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) this.starts.push(at + 1);
  }

  positionAt(offset: number): Position {
    const line = Math.max(0, partitionPoint(this.starts, (start) => start <= offset) - 1);
    return { line, character: offset - (this.starts[line] ?? 0) };
  }

  offsetAt(position: Position): number {
    const start = this.starts[position.line] ?? this.length;
    const end = (this.starts[position.line + 1] ?? this.length + 1) - 1;
    return Math.min(start + position.character, end);
  }
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

/** Where the line's own text ends, before LF or CRLF. */
export function lineEnd(text: string, offset: number): number {
  const feed = text.indexOf("\n", offset);
  if (feed === -1) return text.length;
  return text[feed - 1] === "\r" && feed > offset ? feed - 1 : feed;
}
