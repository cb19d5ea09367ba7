import type { RunEvent } from "../protocol/events.ts";
import { RunState } from "../protocol/run-state.ts";
import { traceLines } from "../protocol/trace-text.ts";
import { harmless, paint } from "./output.ts";

const STYLES: Record<string, "green" | "red" | "yellow" | "dim"> = {
  "✓": "green",
  "✗": "red",
  "?": "yellow",
  "-": "dim",
};

export function painted(line: string, stream: NodeJS.WriteStream): string {
  const style = STYLES[line.charAt(0)];
  return style ? paint(style, line.charAt(0), stream) + line.slice(1) : line;
}

/** Shows a run on stderr as it happens. On a terminal, one reply at a time is also shown as it streams. */
export class Progress {
  private state = new RunState();
  private streaming: string | undefined;

  /** For a run that is continued. */
  recall(past: RunEvent[]): void {
    this.state = RunState.of(past);
  }

  readonly listener = (runId: string, event: RunEvent): void => {
    const { stderr } = process;
    if (event.type === "text.delta") {
      if (stderr.isTTY) this.streaming ??= event.key;
      if (this.streaming === event.key) stderr.write(paint("dim", harmless(event.text, stderr), stderr));
      return;
    }
    this.state.apply(event);
    const lines = traceLines(runId, event, this.state, false);
    if (lines.length === 0) return;
    // A write for each line would cost more than a quick step does.
    if (stderr.writableCorked === 0) {
      stderr.cork();
      setImmediate(() => stderr.uncork());
    }
    stderr.write(
      `${this.streaming === undefined ? "" : "\n"}${lines.map((line) => painted(line, stderr)).join("\n")}\n`,
    );
    this.streaming = undefined;
    // The result follows on the other stream.
    if (event.type.startsWith("run.")) stderr.uncork();
  };
}
