import { WINDOWS } from "../../protocol/operations.ts";
import type { RunEvent } from "../../protocol/events.ts";
import type { ServedRun } from "../../runner/store/served.ts";
import type { Count, TrafficTable } from "../../runner/store/traffic.ts";
import type { Log } from "../refusal.ts";
import { latencyMeasure } from "./figures.ts";

/** What a process that is killed can lose of its figures. */
const FLUSH_MILLISECONDS = 1000;
const FINEST_STEP = WINDOWS["1h"].step;

/** Counts what this process's runs do, in memory, and adds that to the store apart from any request. */
export class TrafficCounter {
  private readonly table: TrafficTable;
  private readonly log: Log;
  private readonly unwritten = new Map<string, Count>();
  private timer: NodeJS.Timeout | undefined;
  private writing: Promise<void> = Promise.resolve();
  private prunedAt = 0;
  private isFailing = false;

  constructor(table: TrafficTable, log: Log) {
    this.table = table;
    this.log = log;
  }

  /** A latency is one stretch of work, which is what a caller waits for. Waiting for a person is left out. */
  observe({ workflow, version, status, startedAt }: Omit<ServedRun, "number">): {
    event(event: RunEvent): void;
    end(): void;
  } {
    let since: number | undefined;
    const event = (event: RunEvent): void => {
      const count = (measure: string, amount = 1): void =>
        this.count({ workflow, version, at: event.at - (event.at % FINEST_STEP), measure, amount });
      const time = (): void => {
        if (since !== undefined) count(latencyMeasure(event.at - since));
      };
      switch (event.type) {
        case "run.started":
          since = event.at;
          return count("requests");
        case "run.resumed":
          // One that was not waiting for a person was waiting for a worker, and so was its caller.
          since = since === undefined && status === "running" ? startedAt : event.at;
          return;
        case "call.finished":
          count("tokens", event.usage?.total_tokens ?? 0);
          return count("cost", event.usage?.cost ?? 0);
        case "run.waiting":
          return time();
        case "run.finished":
          if (event.status !== "cancelled") time();
          return count(event.status);
        default:
          return;
      }
    };
    return { event, end: () => undefined };
  }

  /** Settles once all that was counted so far is stored. What the store refuses is kept for the next try. */
  flush(): Promise<void> {
    this.writing = this.writing.then(() => this.write());
    return this.writing;
  }

  private count(count: Count): void {
    if (count.amount === 0) return;
    const key = `${count.workflow} ${count.version} ${count.at} ${count.measure}`;
    const known = this.unwritten.get(key);
    if (known) known.amount += count.amount;
    else this.unwritten.set(key, count);
    this.timer ??= setTimeout(() => void this.flush(), FLUSH_MILLISECONDS).unref();
  }

  private async write(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const counts = [...this.unwritten.values()];
    if (counts.length === 0) return;
    this.unwritten.clear();
    try {
      if (Date.now() - this.prunedAt >= FINEST_STEP) await this.table.prune((this.prunedAt = Date.now()));
      await this.table.add(counts);
      this.isFailing = false;
    } catch (error) {
      if (!this.isFailing) this.log(`The traffic figures could not be stored: ${(error as Error).message}`);
      this.isFailing = true;
      for (const count of counts) this.count(count);
    }
  }
}
