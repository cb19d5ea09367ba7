import { Throttle } from "../concurrency/throttle.ts";
import { LineProcess } from "./line-process.ts";
import type { Command } from "./start.ts";

/** Processes that each take one request at a time, kept so that the next request need not start another. */
export class ProcessPool {
  private readonly most: number;
  private readonly throttle: Throttle;
  /** The one that has waited the longest comes first. */
  private readonly idle: { purpose: string; process: LineProcess }[] = [];

  /** `most` work at a time, and as many are kept idle. */
  constructor(most: number) {
    this.most = most;
    this.throttle = new Throttle(most);
  }

  /** A process serves only the `purpose` that it was started for. */
  use<Result>(
    command: Command,
    purpose: string,
    work: (process: LineProcess) => Promise<Result>,
    signal: AbortSignal,
  ): Promise<Result> {
    return this.throttle.run(async () => {
      const process = this.takeIdle(purpose) ?? (await LineProcess.start(command));
      try {
        return await work(process);
      } finally {
        if (!process.hasEnded && this.idle.push({ purpose, process }) > this.most)
          await this.idle.shift()?.process.close();
      }
    }, signal);
  }

  async close(): Promise<void> {
    await this.throttle.settled();
    await Promise.all(this.idle.splice(0).map(({ process }) => process.close()));
  }

  private takeIdle(purpose: string): LineProcess | undefined {
    const at = this.idle.findLastIndex((one) => one.purpose === purpose && !one.process.hasEnded);
    return at === -1 ? undefined : this.idle.splice(at, 1)[0]?.process;
  }
}
