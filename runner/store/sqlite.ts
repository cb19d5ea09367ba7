import { appendFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { DatabaseSync, StatementSync } from "node:sqlite";
import { setImmediate as nextTurn } from "node:timers/promises";
import { UserError } from "../../language/problems.ts";
import type { Database, Parameter, Queries, Transaction } from "./database.ts";

export const STORE_FOLDER = ".agentgraph";
const STORE_FILE = "runs.db";

export function storePath(root: string): string {
  return join(root, STORE_FOLDER, STORE_FILE);
}

/** Loads the module without the warning that Node 22 prints for it. */
export function loadSqlite(): typeof import("node:sqlite") {
  const { emitWarning } = process as { emitWarning: unknown };
  Object.assign(process, { emitWarning: () => undefined });
  const sqlite = process.getBuiltinModule("node:sqlite") as typeof import("node:sqlite") | undefined;
  Object.assign(process, { emitWarning });
  if (!sqlite)
    throw new UserError(
      `Runs are stored with node:sqlite, which Node ${process.versions.node} lacks. Use Node 22.16 or VS Code 1.105, or newer.`,
    );
  return sqlite;
}

interface Member {
  work(this: void, queries: Transaction): Promise<unknown>;
  durable: boolean;
}

class SqliteDatabase implements Database {
  readonly isShared = false;
  readonly serial = "INTEGER PRIMARY KEY AUTOINCREMENT";
  readonly exactText = "TEXT";
  private readonly connection: DatabaseSync;
  private readonly statements = new Map<string, StatementSync>();
  /** There is one connection, so its users take turns. */
  private queue: Promise<unknown> = Promise.resolve();
  private group: { members: Member[]; outcomes: Promise<Promise<unknown>[]> } | undefined;
  private readonly direct: Transaction = {
    // A transaction has shut out all other writers already.
    lock: async () => undefined,
    query: async <Row>(sql: string, ...parameters: Parameter[]) => {
      const statement = this.statements.get(sql) ?? this.connection.prepare(sql);
      this.statements.set(sql, statement);
      return statement.all(...parameters) as Row[];
    },
  };

  constructor(connection: DatabaseSync) {
    this.connection = connection;
  }

  query<Row>(sql: string, ...parameters: Parameter[]): Promise<Row[]> {
    return this.inTurn(() => this.direct.query(sql, ...parameters));
  }

  /** Those that are asked for in one turn of the event loop share a commit, which is most of their cost. */
  transaction<Result>(work: (queries: Transaction) => Promise<Result>, durable = false): Promise<Result> {
    if (!this.group) {
      const members: Member[] = [];
      const outcomes = nextTurn().then(() => {
        this.group = undefined;
        return this.inTurn(() => this.commit(members));
      });
      this.group = { members, outcomes };
    }
    const place = this.group.members.push({ work, durable }) - 1;
    return this.group.outcomes.then((outcomes) => outcomes[place] as Promise<Result>);
  }

  /** One that fails is undone alone. */
  private async commit(members: Member[]): Promise<Promise<unknown>[]> {
    const { connection, direct } = this;
    const outcomes: Promise<unknown>[] = [];
    const synchronous = members.some(({ durable }) => durable) ? "FULL" : "NORMAL";
    // A transaction that began as a reader fails at once, without waiting, when another process has written.
    connection.exec(`PRAGMA synchronous = ${synchronous}; BEGIN IMMEDIATE`);
    try {
      for (const { work } of members) {
        await direct.query("SAVEPOINT member");
        const outcome = work(direct);
        outcomes.push(outcome);
        await outcome.catch((error: unknown) => {
          // A full disk ends the whole transaction.
          if (!connection.isTransaction) throw error;
          connection.exec("ROLLBACK TO member");
        });
        await direct.query("RELEASE member");
      }
      connection.exec("COMMIT");
      return outcomes;
    } finally {
      if (connection.isTransaction) connection.exec("ROLLBACK");
    }
  }

  async schemaVersion(queries: Queries): Promise<number> {
    const [row] = await queries.query<{ user_version: number }>("PRAGMA user_version");
    return row?.user_version ?? 0;
  }

  async setSchemaVersion(queries: Queries, version: number): Promise<void> {
    await queries.query(`PRAGMA user_version = ${version}`);
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.group?.outcomes]);
    return this.inTurn(async () => this.connection.close());
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(work);
    this.queue = result.catch(() => undefined);
    return result;
  }
}

/** Switching to WAL does not wait on `busy_timeout`, so two processes that create one store can collide. */
async function useWriteAheadLog(connection: DatabaseSync): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return connection.exec(
        "PRAGMA busy_timeout = 30000; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY; PRAGMA journal_mode = WAL",
      );
    } catch (error) {
      if (attempt === 100 || !/locked/.test((error as Error).message)) throw error;
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  }
}

/** A file of the store's folder holds real values, so only its owner may read it, and git is told to pass it over. */
export async function connectSqlite(root: string, name: string): Promise<DatabaseSync> {
  const { DatabaseSync } = loadSqlite();
  const path = join(root, STORE_FOLDER, name);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  if (!existsSync(path)) {
    writeFileSync(join(root, STORE_FOLDER, ".gitignore"), "*\n");
    appendFileSync(path, "", { mode: 0o600 });
  }
  const connection = new DatabaseSync(path);
  await useWriteAheadLog(connection);
  return connection;
}

export function memorySqlite(): DatabaseSync {
  return new (loadSqlite().DatabaseSync)(":memory:");
}

/** For work that never waits, on a connection that is used directly. */
export function inTransaction(connection: DatabaseSync, work: () => void): void {
  connection.exec("BEGIN IMMEDIATE");
  try {
    work();
    connection.exec("COMMIT");
  } finally {
    if (connection.isTransaction) connection.exec("ROLLBACK");
  }
}

export function openSqliteInMemory(): Database {
  return new SqliteDatabase(memorySqlite());
}

export async function openSqlite(root: string): Promise<Database> {
  try {
    return new SqliteDatabase(await connectSqlite(root, STORE_FILE));
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(
      `The run store ${storePath(root)} cannot be opened: ${(error as Error).message}. Make it writable or, if it is damaged, move it away.`,
    );
  }
}
