/** One statement on a database server, in a transaction and on a connection of its own, so that it leaves no state behind. */
import { untilAborted } from "../concurrency/abort.ts";
import { beforeSending, Failure } from "../failure.ts";
import { connectionFailure } from "../http/failures.ts";
import type { ServerAddress } from "../secrets/data-connections.ts";
import { type Refusal, refusalFailure } from "./failures.ts";
import { Rows, type SqlResult } from "./rows.ts";
import type { Statement } from "./statement.ts";

const KILL_MILLISECONDS = 3000;

/** One connection of a driver. Errors are the driver's own. */
export interface Link {
  /** Connects, and begins a transaction in UTC. Gives the command with which another connection ends this one. */
  begin(writes: boolean): Promise<string>;
  /** Gives the number of rows changed. */
  run(statement: Statement, rows: Rows): Promise<number>;
  command(sql: string): Promise<unknown>;
  /** Nothing for an error that is not the server's answer. */
  refusalIn(error: unknown): Refusal | undefined;
  /** The server then rolls back what was not committed. */
  close(): void;
}

async function linkTo({ dialect, url }: ServerAddress): Promise<Link> {
  return dialect === "mysql"
    ? (await import("./mysql.ts")).mysqlLink(url)
    : (await import("./postgresql.ts")).postgresqlLink(url);
}

/** A server goes on with a statement after its client has left. */
async function kill(address: ServerAddress, command: string): Promise<void> {
  const link = await linkTo(address);
  const killing = link.begin(false).then(() => link.command(command));
  await untilAborted(killing, AbortSignal.timeout(KILL_MILLISECONDS)).catch(() => undefined);
  link.close();
}

export async function runOnServer(
  address: ServerAddress,
  statement: Statement,
  signal: AbortSignal,
): Promise<SqlResult> {
  const link = await linkTo(address);
  const failureOf = (error: unknown): Failure => {
    const refusal = link.refusalIn(error);
    return refusal
      ? refusalFailure(refusal, (error as Error).message, statement.writes)
      : connectionFailure(error, address.url, "Check that the database is running, and its address.");
  };
  let killCommand: string | undefined;
  try {
    killCommand = await untilAborted(link.begin(statement.writes), signal);
    const rows = new Rows(statement.maxRows);
    const changed = await untilAborted(link.run(statement, rows), signal);
    if (statement.writes) await untilAborted(link.command("COMMIT"), signal);
    return { changed, rows: rows.all };
  } catch (error) {
    if (killCommand === undefined) throw beforeSending(failureOf(error));
    if (signal.aborted || error instanceof Failure) await kill(address, killCommand);
    throw failureOf(error);
  } finally {
    link.close();
  }
}
