import { createInterface } from "node:readline";
import { untilAborted } from "../concurrency/abort.ts";
import { jsonLine } from "./json-line.ts";
import { type Child, type Command, startProcess } from "./start.ts";

/** A program of ours that answers each line of JSON with one. */
export class LineProcess {
  readonly child: Child;
  hasEnded = false;
  private readonly ending: AbortController;
  private readonly replies: AsyncIterator<string, undefined>;

  private constructor(child: Child, ending: AbortController) {
    this.child = child;
    this.ending = ending;
    this.replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    void child.ended.then(() => (this.hasEnded = true));
  }

  static async start(command: Command): Promise<LineProcess> {
    const ending = new AbortController();
    return new LineProcess(await startProcess(command, ending.signal), ending);
  }

  /** Gives nothing if the process ends first, or `signal` aborts. The process is then gone. */
  async ask<Reply>(request: unknown, signal: AbortSignal): Promise<Reply | undefined> {
    signal.throwIfAborted();
    this.child.stdin.write(jsonLine(request));
    try {
      // One that dies while it answers leaves a part of a line.
      return JSON.parse((await untilAborted(this.replies.next(), signal)).value ?? "") as Reply;
    } catch {
      await (signal.aborted ? this.kill() : this.close());
      return undefined;
    }
  }

  close(): Promise<void> {
    return this.child.close();
  }

  private async kill(): Promise<void> {
    this.ending.abort();
    await this.child.ended;
  }
}
