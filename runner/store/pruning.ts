import type { Database, Queries } from "./database.ts";

/** So that no other writer waits long. */
const DROPPED_AT_ONCE = 1000;

/** Their snapshots go too, if no other run has them. */
async function dropRuns(queries: Queries, condition: string, ...values: number[]): Promise<void> {
  const dropped = await queries.query<{ snapshot: string }>(
    `DELETE FROM runs WHERE ${condition} RETURNING snapshot`,
    ...values,
  );
  for (const unused of new Set(dropped.map((run) => run.snapshot))) {
    await queries.query(
      "DELETE FROM snapshots WHERE hash = ? AND NOT EXISTS (SELECT 1 FROM runs WHERE snapshot = ?)",
      unused,
      unused,
    );
  }
}

/** The finished runs of the editor and the command line, past the newest `keep`. */
export async function dropOldLocalRuns(queries: Queries, keep: number): Promise<void> {
  const newestOld = "SELECT number FROM runs WHERE caller IS NULL ORDER BY number DESC LIMIT 1 OFFSET ?";
  await dropRuns(queries, `caller IS NULL AND ended_at IS NOT NULL AND number <= (${newestOld})`, keep);
}

/** The service's runs that ended before then, or the oldest of them if there are many. */
export async function dropOldServedRuns(database: Database, before: number): Promise<void> {
  const old = "SELECT number FROM runs WHERE caller IS NOT NULL AND ended_at < ? ORDER BY ended_at LIMIT ?";
  if ((await database.query(old, before, 1)).length === 0) return;
  await database.transaction(async (queries) => {
    await queries.lock("pruning");
    await dropRuns(queries, `number IN (${old})`, before, DROPPED_AT_ONCE);
  });
}
