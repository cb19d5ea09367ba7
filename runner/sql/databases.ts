import { ProcessPool } from "../processes/pool.ts";
import type { DatabaseAddress } from "../secrets/data-connections.ts";
import { Throttle } from "../concurrency/throttle.ts";
import type { SqlResult } from "./rows.ts";
import { runOnServer } from "./server.ts";
import { runOnSqlite } from "./sqlite.ts";
import type { Statement } from "./statement.ts";

/** Each takes a process, or one of the few connections that a server allows. */
const MOST_STATEMENTS = 10;

/** Runs one run's statements. */
export class Databases {
  private readonly sqlite = new ProcessPool(MOST_STATEMENTS);
  private readonly servers = new Throttle(MOST_STATEMENTS);

  run(address: DatabaseAddress, statement: Statement, signal: AbortSignal): Promise<SqlResult> {
    return address.dialect === "sqlite"
      ? runOnSqlite(address, statement, this.sqlite, signal)
      : this.servers.run(() => runOnServer(address, statement, signal), signal);
  }

  async close(): Promise<void> {
    await Promise.all([this.sqlite.close(), this.servers.settled()]);
  }
}
