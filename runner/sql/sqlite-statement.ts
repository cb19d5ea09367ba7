import { readFileSync } from "node:fs";
import type { DatabaseSync, SQLInputValue } from "node:sqlite";
import { verbsOf } from "../../language/sql/statement.ts";
import { Failure } from "../failure.ts";
import { loadSqlite } from "../store/sqlite.ts";
import { type Refusal, refusalFailure } from "./failures.ts";
import { Rows, type SqlResult } from "./rows.ts";
import type { SqlValue, Statement } from "./statement.ts";

export interface SqliteRequest extends Statement {
  path: string;
  /** The file is SQL text, which fills a database in memory. */
  isScript: boolean;
}

/** By SQLite's primary result code. */
const REFUSALS: Record<number, Refusal> = { 5: "passing", 6: "passing", 8: "read_only", 14: "denied" };

/** Even a read-only database would let these two open, or make, any file on the machine. */
function refuseOtherFiles(sql: string): void {
  const verb = verbsOf(sql, "sqlite").find((word) => word === "attach" || word === "vacuum");
  if (verb)
    throw new Failure(
      "resource_denied",
      `${verb.toUpperCase()} is not allowed, since it can reach other files.`,
    );
}

/** Any number would be bound as a real, which equals no text such as "7". */
function bindable(value: SqlValue): SQLInputValue {
  return typeof value === "boolean" || Number.isSafeInteger(value) ? BigInt(value as number) : value;
}

function prepareDatabase(database: DatabaseSync, { path, isScript, writes }: SqliteRequest): void {
  if (isScript) {
    const script = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
    refuseOtherFiles(script);
    database.exec(script);
  }
  database.exec("PRAGMA busy_timeout = 30000");
  database.exec(writes ? "BEGIN IMMEDIATE" : "PRAGMA query_only = ON");
}

function execute(database: DatabaseSync, { text, values, writes, maxRows }: Statement): SqlResult {
  const statement = database.prepare(text);
  // SQLite compiles the first statement, and would pass over the rest in silence.
  if (verbsOf(text, "sqlite").length > verbsOf(statement.sourceSQL, "sqlite").length)
    throw new Failure("node_error", "A step runs one statement. Give each its own step.");
  statement.setReadBigInts(true);
  statement.setReturnArrays(true);
  const columns = statement.columns().map(({ name }) => name);
  const rows = new Rows(maxRows);
  for (const row of statement.iterate(...values.map(bindable)))
    rows.add(columns, row as unknown as unknown[]);
  const changed = Number(database.prepare("SELECT changes() AS count").get()?.count);
  if (writes) database.exec("COMMIT");
  return { changed, rows: rows.all };
}

/** Blocks until the statement ends, so it belongs in a process of its own. */
export function runSqliteStatement(request: SqliteRequest): SqlResult {
  const { path, isScript, writes, text } = request;
  let database: DatabaseSync | undefined;
  try {
    refuseOtherFiles(text);
    database = new (loadSqlite().DatabaseSync)(isScript ? ":memory:" : path, {
      readOnly: !writes && !isScript,
    });
    prepareDatabase(database, request);
    return execute(database, request);
  } catch (error) {
    const { errcode, message } = error as Error & { errcode?: number };
    throw errcode === undefined
      ? error
      : refusalFailure(REFUSALS[errcode % 256] ?? "statement", message, writes);
  } finally {
    database?.close();
  }
}
