import type { DatabaseSync, StatementSync } from "node:sqlite";

export type Prepare = (sql: string) => StatementSync;

/** Prepares each statement once. */
export function preparing(database: DatabaseSync): Prepare {
  const statements = new Map<string, StatementSync>();
  return (sql) => {
    if (!statements.has(sql)) statements.set(sql, database.prepare(sql));
    return statements.get(sql) as StatementSync;
  };
}

/** Reads once, and again after any process has written to the database. */
export function untilWritten<Value>(database: DatabaseSync, read: () => Value): () => Value {
  const stamping = database.prepare(
    "SELECT data_version || ' ' || total_changes() AS stamp FROM pragma_data_version",
  );
  let last: { stamp: unknown; value: Value } | undefined;
  return () => {
    const stamp = stamping.get()?.stamp;
    if (!last || last.stamp !== stamp) last = { stamp, value: read() };
    return last.value;
  };
}
