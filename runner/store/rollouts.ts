import type { RolloutRecord } from "../../protocol/operations.ts";
import type { Database } from "./database.ts";

/** For each workflow. */
const KEPT = 50;

export type Served = Pick<RolloutRecord, "version" | "canary">;

/** What the service has served of each workflow, in turn. */
export class RolloutTable {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  /** Every process of a service sees the same change, and only the first to tell of it counts. */
  async note(workflow: string, { version, canary }: Served): Promise<void> {
    const { database } = this;
    const served = JSON.stringify({ version, canary });
    const [latest] = await database.query<{ place: number; served: string }>(
      "SELECT place, served FROM rollouts WHERE workflow = ? ORDER BY place DESC LIMIT 1",
      workflow,
    );
    if (latest?.served === served) return;
    const place = (latest?.place ?? 0) + 1;
    await database.query(
      "INSERT INTO rollouts (workflow, place, at, served) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
      workflow,
      place,
      Date.now(),
      served,
    );
    await database.query("DELETE FROM rollouts WHERE workflow = ? AND place <= ?", workflow, place - KEPT);
  }

  /** Newest first. */
  async list(workflows: string[]): Promise<RolloutRecord[]> {
    if (workflows.length === 0) return [];
    const rows = await this.database.query<{ workflow: string; at: number; served: string }>(
      `SELECT workflow, at, served FROM rollouts WHERE workflow IN (${workflows.map(() => "?").join()})
        ORDER BY at DESC, place DESC LIMIT ${KEPT}`,
      ...workflows,
    );
    return rows.map(({ workflow, at, served }) => ({ workflow, at, ...(JSON.parse(served) as Served) }));
  }
}
