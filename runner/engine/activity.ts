import { setImmediate as yieldToEvents } from "node:timers/promises";

/** Steps that never wait would otherwise keep Stop, timers and other runs from being heard. */
const BUSY_MILLISECONDS = 10;

/** Counts what a run is really waiting for. When that is nothing, only a person can move it on. */
export class Activity {
  private open = 0;
  private busySince = performance.now();
  private readonly onQuiet: () => void;

  constructor(onQuiet: () => void) {
    this.onQuiet = onQuiet;
  }

  get isQuiet(): boolean {
    return this.open === 0;
  }

  async during<Result>(work: Promise<Result>): Promise<Result> {
    this.open++;
    try {
      return await work;
    } finally {
      if (--this.open === 0) this.onQuiet();
    }
  }

  /** A promise to wait for, once the run has kept the process to itself for long enough. */
  breathe(): Promise<void> | undefined {
    if (performance.now() - this.busySince < BUSY_MILLISECONDS) return undefined;
    return this.during(yieldToEvents()).then(() => {
      this.busySince = performance.now();
    });
  }
}
