import type { DatabaseSync } from "node:sqlite";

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
