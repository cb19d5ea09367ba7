import type { Journal } from "./journal.ts";

/** Counts down the time that a run has left. */
export class Clock {
  private readonly journal: Journal;
  private left: number;
  /** When it last started or stood still. */
  private since = 0;
  private holds = 0;
  private timer: NodeJS.Timeout | undefined;
  private onTimeout: (() => void) | undefined;

  constructor(milliseconds: number, journal: Journal) {
    this.left = milliseconds;
    this.journal = journal;
  }

  start(onTimeout: () => void): void {
    this.onTimeout = onTimeout;
    this.since = Date.now();
    this.timer = setTimeout(onTimeout, Math.max(0, this.left));
  }

  stop(): void {
    clearTimeout(this.timer);
    this.onTimeout = undefined;
  }

  /** The time that this takes does not count, here or after a resume. */
  async standStill(wait: Promise<void>): Promise<void> {
    if (this.holds++ === 0) {
      clearTimeout(this.timer);
      this.left -= Date.now() - this.since;
      this.since = Date.now();
    }
    await wait;
    if (--this.holds > 0 || !this.onTimeout) return;
    this.journal.record({ type: "run.held", duration_ms: Date.now() - this.since });
    this.start(this.onTimeout);
  }
}
