import { randomUUID } from "node:crypto";
import { WINDOWS, type WindowName } from "../../protocol/operations.ts";
import type { Database } from "./database.ts";

/** So much of one thing, such as tokens or the runs of one latency. Amounts only ever add up. */
export interface Amount {
  measure: string;
  amount: number;
}

export interface Count extends Amount {
  workflow: string;
  version: number;
  /** In epoch milliseconds. */
  at: number;
}

const ADD = `INSERT INTO traffic (step, workflow, at, version, measure, amount) VALUES (?, ?, ?, ?, ?, ?)
  ON CONFLICT (step, workflow, at, version, measure) DO UPDATE SET amount = traffic.amount + excluded.amount`;
const NOTE_ADDITION = `INSERT INTO traffic_writers (writer, latest, at) VALUES (?, ?, ?) ON CONFLICT (writer)
  DO UPDATE SET latest = excluded.latest, at = excluded.at WHERE traffic_writers.latest <> excluded.latest RETURNING writer`;

/** When the oldest point of a window starts. Its newest holds `now`. */
export function startOf(window: WindowName, now: number): number {
  const { step, points } = WINDOWS[window];
  return (Math.floor(now / step) - points + 1) * step;
}

/**
 * The service's figures, kept apart from the runs so that they outlast them. Each window has its own points, so the
 * table's size, and the cost of reading it, do not grow with the traffic. Any number of processes may add to it.
 */
export class TrafficTable {
  private readonly database: Database;
  private readonly writer = randomUUID();

  constructor(database: Database) {
    this.database = database;
  }

  /** All of them are added, or none. */
  add(counts: Count[]): Promise<void> {
    const keyOf = ({ workflow, version, measure }: Count): string => `${workflow} ${version} ${measure}`;
    // Writers that lock rows in one order cannot deadlock.
    const sorted = counts.toSorted((one, other) =>
      keyOf(one) === keyOf(other) ? one.at - other.at : keyOf(one) < keyOf(other) ? -1 : 1,
    );
    const addition = randomUUID();
    return this.database.transaction(async (queries) => {
      // A transaction whose commit went unanswered is made again.
      if ((await queries.query(NOTE_ADDITION, this.writer, addition, Date.now())).length === 0) return;
      for (const { step } of Object.values(WINDOWS))
        for (const { workflow, at, version, measure, amount } of sorted)
          await queries.query(ADD, step, workflow, at - (at % step), version, measure, amount);
    });
  }

  /** Drops the points that have left their window. */
  async prune(now: number): Promise<void> {
    for (const [window, { step }] of Object.entries(WINDOWS)) {
      const start = startOf(window as WindowName, now);
      await this.database.query("DELETE FROM traffic WHERE step = ? AND at < ?", step, start);
    }
    await this.database.query("DELETE FROM traffic_writers WHERE at < ?", startOf("7d", now));
  }

  byTime(workflows: string[], window: WindowName, now: number): Promise<(Amount & { at: number })[]> {
    return this.sums("at", workflows, window, now);
  }

  byVersion(workflows: string[], window: WindowName, now: number): Promise<Omit<Count, "at">[]> {
    return this.sums("workflow, version", workflows, window, now);
  }

  private async sums<Row>(by: string, workflows: string[], window: WindowName, now: number): Promise<Row[]> {
    if (workflows.length === 0) return [];
    return this.database.query<Row>(
      `SELECT ${by}, measure, SUM(amount) AS amount FROM traffic
        WHERE step = ? AND workflow IN (${workflows.map(() => "?").join()}) AND at >= ?
        GROUP BY ${by}, measure ORDER BY ${by}`,
      WINDOWS[window].step,
      ...workflows,
      startOf(window, now),
    );
  }
}
