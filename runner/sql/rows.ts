import type { Json, JsonObject } from "../../language/json.ts";
import { LIMITS } from "../../language/limits.ts";
import { Failure } from "../failure.ts";

export type SqlResult = { changed: number; rows: JsonObject[] };

/** A number where that is exact, and else its digits. */
export function exactInteger(digits: string | bigint): Json {
  return Number.isSafeInteger(Number(digits)) ? Number(digits) : String(digits);
}

function cellOf(value: unknown): Json {
  if (typeof value === "bigint") return exactInteger(value);
  if (value instanceof Uint8Array) return Buffer.from(value).toString("base64");
  if (Array.isArray(value)) return value.map(cellOf);
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : (value as Json);
}

function refuseOversized(bytes: number): void {
  if (bytes > LIMITS.dataFileBytes)
    throw new Failure("node_error", "The statement gives more than 20 MB. Select fewer rows or columns.");
}

/** Takes rows as they arrive, and throws at the first that passes a limit. */
export class Rows {
  readonly all: JsonObject[] = [];
  private readonly maxRows: number;
  private bytes = 0;

  constructor(maxRows: number) {
    this.maxRows = maxRows;
  }

  add(columns: string[], values: unknown[]): void {
    if (this.all.length === this.maxRows) {
      const count = this.maxRows.toLocaleString("en-US");
      throw new Failure(
        "node_error",
        `The statement gives more than ${count} rows. Narrow it, add LIMIT, or raise "max_rows".`,
      );
    }
    const repeated =
      this.all.length === 0 ? columns.find((name, at) => columns.indexOf(name) < at) : undefined;
    if (repeated !== undefined)
      throw new Failure("node_error", `Two columns are named "${repeated}". Give each its own name with AS.`);
    // A huge cell is refused before it is encoded, which would take several times its room.
    for (const value of values)
      if (typeof value === "string" || value instanceof Uint8Array) refuseOversized(value.length);
    const row = Object.fromEntries(columns.map((name, at) => [name, cellOf(values[at])]));
    this.bytes += Buffer.byteLength(JSON.stringify(row));
    refuseOversized(this.bytes);
    this.all.push(row);
  }
}
