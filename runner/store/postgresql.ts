import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { UserError } from "../../language/problems.ts";
import { remembered } from "../../language/remembered.ts";
import {
  type Database,
  type Parameter,
  type Queries,
  StoreUnavailable,
  type Transaction,
} from "./database.ts";

export const SCHEMA = "agentgraph";
const POOL_SIZE = 10;
const RETRY_MILLISECONDS = 250;
const MOST_COLLISIONS = 5;
/**
 * A process that froze within a transaction must let go sooner than a lease runs out. Those who wait for its locks can
 * fill their pools, and then renew nothing.
 */
const SESSION_SETTINGS = `SET search_path = ${SCHEMA}; SET idle_in_transaction_session_timeout = '8s'`;
/** The server is starting, stopping, full, or a standby. */
const OUT_OF_SERVICE = /^(?:08|57P0|53300|25P03|25006)/;
/** A deadlock, or a row that another transaction deleted just as this one came to refer to it. */
const COLLISION = /^(?:40|23503)/;
const { INT8, NUMERIC } = pg.types.builtins;

export function connectionOptions(url: string): pg.ClientConfig {
  return {
    connectionString: url,
    fallback_application_name: "agentgraph",
    connectionTimeoutMillis: 10_000,
    query_timeout: 120_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  };
}

let statements = 0;
const prepared = remembered((sql) => {
  let count = 0;
  return { name: `s${++statements}`, text: sql.replaceAll("?", () => `$${++count}`) };
});

function codeOf(error: unknown): string {
  return (error instanceof pg.DatabaseError && error.code) || "";
}

/** Whatever the driver throws that the server did not say is a fault of the connection. */
function classified(error: Error): never {
  if (error instanceof pg.DatabaseError && !OUT_OF_SERVICE.test(codeOf(error))) throw error;
  throw new StoreUnavailable(error.message || String((error as NodeJS.ErrnoException).code));
}

function connectionOf(client: pg.PoolClient): Transaction {
  const query = async <Row>(sql: string, ...values: Parameter[]): Promise<Row[]> =>
    (await client.query(values.length === 0 ? sql : { ...prepared(sql), values }).catch(classified))
      .rows as Row[];
  return {
    query,
    async lock(name) {
      await query("SELECT pg_advisory_xact_lock(hashtextextended(?, 0))", name);
    },
  };
}

export class PostgresqlDatabase implements Database {
  readonly isShared = true;
  readonly serial = "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY";
  readonly exactText = 'TEXT COLLATE "C"';
  /** While it is set, work waits for a database that is away, so that a call's answer is not lost. */
  isPatient = false;
  /** Is told when the database goes away, and when it is back. */
  log: ((line: string) => void) | undefined;
  private isAway = false;
  private readonly pool: pg.Pool;

  constructor(url: string) {
    const types = new pg.TypeOverrides();
    for (const type of [INT8, NUMERIC]) types.setTypeParser(type, Number);
    this.pool = new pg.Pool({
      ...connectionOptions(url),
      max: POOL_SIZE,
      types,
      // oxlint-disable-next-line typescript/no-misused-promises -- the pool awaits it, whatever its types say
      async onConnect(client) {
        // The query that is under way gets the error too.
        client.on("error", () => undefined);
        await client.query(SESSION_SETTINGS);
      },
    });
    // An idle connection that broke is dropped from the pool.
    this.pool.on("error", () => undefined);
  }

  query<Row>(sql: string, ...parameters: Parameter[]): Promise<Row[]> {
    return this.connected((connection) => connection.query(sql, ...parameters));
  }

  /** Every commit is durable: a run goes on from a batch, so none may be missing after a crash. */
  transaction<Result>(work: (queries: Transaction) => Promise<Result>): Promise<Result> {
    return this.connected(async (connection) => {
      await connection.query("BEGIN ISOLATION LEVEL READ COMMITTED");
      try {
        const result = await work(connection);
        await connection.query("COMMIT");
        return result;
      } catch (error) {
        if (!(error instanceof StoreUnavailable)) await connection.query("ROLLBACK");
        throw error;
      }
    });
  }

  private async connected<Result>(work: (connection: Transaction) => Promise<Result>): Promise<Result> {
    for (let collisions = 0; ; ) {
      let client: pg.PoolClient | undefined;
      let isBroken = false;
      try {
        client = await this.pool.connect().catch(classified);
        const result = await work(connectionOf(client));
        this.note(false, "The database answers again.");
        return result;
      } catch (error) {
        isBroken = error instanceof StoreUnavailable;
        if (isBroken) this.note(true, (error as Error).message);
        const mayRepeat = isBroken
          ? this.isPatient
          : COLLISION.test(codeOf(error)) && ++collisions < MOST_COLLISIONS;
        if (!mayRepeat) throw error;
      } finally {
        client?.release(isBroken);
      }
      if (isBroken) await sleep(RETRY_MILLISECONDS);
    }
  }

  private note(isAway: boolean, line: string): void {
    if (isAway !== this.isAway) this.log?.(line);
    this.isAway = isAway;
  }

  async schemaVersion(queries: Queries): Promise<number> {
    const sql = "SELECT 1 FROM pg_tables WHERE schemaname = ? AND tablename = 'format'";
    if ((await queries.query(sql, SCHEMA)).length === 0) return 0;
    const [row] = await queries.query<{ version: number }>("SELECT version FROM format");
    return row?.version ?? 0;
  }

  async setSchemaVersion(queries: Queries, version: number): Promise<void> {
    await queries.query("CREATE TABLE IF NOT EXISTS format (version INTEGER NOT NULL); DELETE FROM format");
    await queries.query("INSERT INTO format (version) VALUES (?)", version);
  }

  close(): Promise<void> {
    this.isPatient = false;
    this.log = undefined;
    return this.pool.end();
  }
}

export async function openPostgresql(url: string): Promise<PostgresqlDatabase> {
  if (!/^postgres(?:ql)?:\/\//i.test(url) || !URL.canParse(url) || new URL(url).hash !== "") {
    throw new UserError(
      'The database address must look like "postgres://user:password@host:5432/name", with any "#", "/" or "?" in the password percent-encoded.',
    );
  }
  const database = new PostgresqlDatabase(url);
  try {
    await database.transaction(async (queries) => {
      await queries.lock("schema");
      // Asked first, since an account may own the schema and still not be allowed to create one.
      const found = await queries.query("SELECT 1 FROM pg_namespace WHERE nspname = ?", SCHEMA);
      if (found.length === 0) await queries.query(`CREATE SCHEMA ${SCHEMA}`);
    });
    return database;
  } catch (error) {
    await database.close();
    if (error instanceof UserError) throw error;
    throw new UserError(`The database cannot be used: ${(error as Error).message}.`);
  }
}
