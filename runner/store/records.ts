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
    const tests = wanted.map(([, value]) =>
      value === null
        ? "NOT EXISTS (SELECT 1 FROM record_values WHERE record = number AND field = ?)"
        : "number IN (SELECT record FROM record_values WHERE digest = ?)",
    );
    const rows = await this.queries.query<{ number: number; body: string }>(
      `SELECT number, body FROM records WHERE ${["model = ?", ...tests].join(" AND ")} ORDER BY number ${order === "newest" ? "DESC" : "ASC"} LIMIT ?`,
      this.model,
      ...wanted.map(([field, value]) => (value === null ? field : this.digestOf(field, value))),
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
