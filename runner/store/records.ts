import { hash } from "node:crypto";
import { inOneOrder, type Json, type JsonObject } from "../../language/json.ts";
import type { Queries } from "./database.ts";

export interface StoredRecord {
  number: number;
  body: JsonObject;
}

/**
 * One table's records. Each is a JSON object, with an index entry for every value in it, so the store
 * knows nothing of the table's definition, and no change to that can lose anything.
 */
export class Records {
  private readonly queries: Queries;
  private readonly model: string;

  constructor(queries: Queries, model: string) {
    this.queries = queries;
    this.model = model;
  }

  /** Those that have all these values. A field that a record lacks is null. */
  async find(
    values: JsonObject,
    limit: number,
    order: "oldest" | "newest" = "oldest",
  ): Promise<StoredRecord[]> {
    const wanted = Object.entries(values);
    const digests = wanted.flatMap(([field, value]) => (value === null ? [] : this.digestOf(field, value)));
    const lacked = wanted.flatMap(([field, value]) => (value === null ? field : []));
    // The first value's entries are read in order, so a limit ends the search however common the value is.
    const [source, sorted] =
      digests.length === 0
        ? ["records WHERE model = ?", "number"]
        : [
            "record_values AS found JOIN records ON number = found.record WHERE found.digest = ?",
            "found.record",
          ];
    const tests = [
      ...digests
        .slice(1)
        .map(() => " AND EXISTS (SELECT 1 FROM record_values WHERE record = number AND digest = ?)"),
      ...lacked.map(
        () => " AND NOT EXISTS (SELECT 1 FROM record_values WHERE record = number AND field = ?)",
      ),
    ];
    const rows = await this.queries.query<{ number: number; body: string }>(
      `SELECT number, body FROM ${source}${tests.join("")} ORDER BY ${sorted} ${order === "newest" ? "DESC" : "ASC"} LIMIT ?`,
      ...(digests.length === 0 ? [this.model] : digests),
      ...lacked,
      limit,
    );
    return rows.map(({ number, body }) => ({ number, body: JSON.parse(body) as JsonObject }));
  }

  async insert(body: JsonObject): Promise<void> {
    const sql = "INSERT INTO records (model, body) VALUES (?, ?) RETURNING number";
    const [row] = await this.queries.query<{ number: number }>(sql, this.model, JSON.stringify(body));
    await this.index({ number: row?.number as number, body });
  }

  async replace(record: StoredRecord): Promise<void> {
    await this.queries.query(
      "UPDATE records SET body = ? WHERE number = ?",
      JSON.stringify(record.body),
      record.number,
    );
    await this.queries.query("DELETE FROM record_values WHERE record = ?", record.number);
    await this.index(record);
  }

  async delete({ number }: StoredRecord): Promise<void> {
    await this.queries.query("DELETE FROM records WHERE number = ?", number);
  }

  private async index({ number, body }: StoredRecord): Promise<void> {
    const sql = "INSERT INTO record_values (record, field, digest) VALUES (?, ?, ?)";
    for (const [field, value] of Object.entries(body))
      if (value !== null) await this.queries.query(sql, number, field, this.digestOf(field, value));
  }

  private digestOf(field: string, value: Json): string {
    return hash("sha256", JSON.stringify([this.model, field, value], inOneOrder), "base64");
  }
}
