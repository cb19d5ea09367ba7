import type { LogLine } from "../../protocol/operations.ts";

const KEPT_LINES = 200;
const LONGEST_LINE = 2000;

/** The end of one process's log. */
export class RecentLog {
  readonly lines: LogLine[] = [];

  /** Gives the text back, for the log proper. */
  keep(text: string): string {
    this.lines.push({ at: Date.now(), text: text.slice(0, LONGEST_LINE).toWellFormed() });
    if (this.lines.length > KEPT_LINES) this.lines.shift();
    return text;
  }
}
