import type { Json } from "../../language/json.ts";
import type { Queries } from "./database.ts";

export const LONGEST_KEY = 300;
const AFTER_EVERY_KEY = "\u{10ffff}".repeat(LONGEST_KEY);

export type Entry = { key: string; value: Json };

/** One collection of the `KV` step. */
export class KeyValues {
  private readonly queries: Queries;
  private readonly collection: string;

  constructor(queries: Queries, collection: string) {
    this.queries = queries;
    this.collection = collection;
  }

  async get(key: string): Promise<Json | undefined> {
    const [entry] = await this.entries("SELECT * FROM key_values WHERE collection = ? AND key = ?", key);
    return entry?.value;
  }

  async set(key: string, value: Json): Promise<void> {
    await this.entries(
      "INSERT INTO key_values (collection, key, value) VALUES (?, ?, ?) ON CONFLICT (collection, key) DO UPDATE SET value = excluded.value",
      key,
      JSON.stringify(value),
    );
  }

  /** Says whether the key had a value. */
  async delete(key: string): Promise<boolean> {
    return (
      (await this.entries("DELETE FROM key_values WHERE collection = ? AND key = ? RETURNING *", key))
        .length > 0
    );
  }

  list(prefix: string, limit: number): Promise<Entry[]> {
    // A range, so that only the keys in it are read.
    const sql = "SELECT * FROM key_values WHERE collection = ? AND key BETWEEN ? AND ? ORDER BY key LIMIT ?";
    return this.entries(sql, prefix, prefix + AFTER_EVERY_KEY, limit);
  }

  private async entries(sql: string, ...parameters: (string | number)[]): Promise<Entry[]> {
    const rows = await this.queries.query<{ key: string; value: string }>(
      sql,
      this.collection,
      ...parameters,
    );
    return rows.map(({ key, value }) => ({ key, value: JSON.parse(value) as Json }));
  }
}
