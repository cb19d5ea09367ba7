import type { CaseResult } from "../../protocol/results.ts";

const WIDTH = 24;
const REDRAW_MILLISECONDS = 50;
const CLEAR_LINE = "\r\u001B[2K";

/** Prints each finished case. On a terminal, a bar stays below them until the end. */
export class TestProgress {
  private readonly stream: NodeJS.WriteStream;
  private readonly hasBar: boolean;
  private readonly counts = { total: 0, passed: 0, failed: 0 };
  private unprinted = "";
  private timer: NodeJS.Timeout | undefined;

  constructor(stream: NodeJS.WriteStream, terminal = process.env.TERM) {
    this.stream = stream;
    this.hasBar = stream.isTTY && terminal !== "dumb";
  }

  begin(total: number): void {
    this.counts.total += total;
    this.print();
  }

  add({ status }: CaseResult, line: string): void {
    this.counts[status]++;
    this.unprinted += `${line}\n`;
    // Thousands of cases may finish in a second.
    this.timer ??= setTimeout(() => this.print(), REDRAW_MILLISECONDS);
  }

  end(): void {
    this.print("");
  }

  private get bar(): string {
    const { total, passed, failed } = this.counts;
    const filled = Math.min(Math.floor(((passed + failed) / total) * WIDTH) || 0, WIDTH);
    const bar = `${"█".repeat(filled)}${"░".repeat(WIDTH - filled)} ${passed + failed}/${total}`;
    // A bar that wraps could not be cleared.
    return `${bar}${failed > 0 ? `, ${failed} failed` : ""}`.slice(0, (this.stream.columns || 80) - 1);
  }

  private print(bar = this.bar): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.stream.write(this.hasBar ? CLEAR_LINE + this.unprinted + bar : this.unprinted);
    this.unprinted = "";
  }
}
