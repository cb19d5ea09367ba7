import pLimit, { type LimitFunction } from "p-limit";

/** Lets only so many pieces of work run at a time. */
export class Throttle {
  private readonly limited: LimitFunction;
  private readonly underWay = new Set<Promise<unknown>>();

  constructor(most: number) {
    this.limited = pLimit(most);
  }

  /** Work whose signal aborts while it waits is never begun. */
  run<Result>(work: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
    const running = this.limited(() => {
      signal.throwIfAborted();
      return work();
    });
    this.underWay.add(running);
    return running.finally(() => this.underWay.delete(running));
  }

  /** Waits for cancelled work to be ended, which this process must live to do. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.underWay);
  }
}
