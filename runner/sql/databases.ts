import type { DatabaseAddress } from "../secrets/data-connections.ts";
import type { SqlResult } from "./rows.ts";
import { runOnServer } from "./server.ts";
import { SqliteProcess, sqliteRequest } from "./sqlite.ts";
import type { Statement } from "./statement.ts";

/** Runs one run's statements. */
export class Databases {
  private readonly idle: SqliteProcess[] = [];
  private readonly underWay = new Set<Promise<unknown>>();

  async run(address: DatabaseAddress, statement: Statement, signal: AbortSignal): Promise<SqlResult> {
    const running =
      address.dialect === "sqlite"
        ? this.runOnSqlite(address.root, address.file, statement, signal)
        : runOnServer(address, statement, signal);
    this.underWay.add(running);
    return running.finally(() => this.underWay.delete(running));
  }

  /** Waits for cancelled statements to be ended, which this process must live to do. */
  async close(): Promise<void> {
    await Promise.allSettled(this.underWay);
    await Promise.all(this.idle.splice(0).map((sqlite) => sqlite.close()));
  }

  private async runOnSqlite(
    root: string,
    file: string,
    statement: Statement,
    signal: AbortSignal,
  ): Promise<SqlResult> {
    const request = await sqliteRequest(root, file, statement);
    const sqlite = this.idle.pop() ?? (await SqliteProcess.start());
    try {
      return await sqlite.run(request, signal);
    } finally {
      if (!sqlite.hasEnded) this.idle.push(sqlite);
    }
  }
}
