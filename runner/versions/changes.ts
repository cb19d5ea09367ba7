/** How versions and deployments are written: by one writer at a time, and never seen half done. */
import * as fs from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../../language/problems.ts";
import { connectSqlite } from "../store/sqlite.ts";

const SQLITE_BUSY = 5;
const PATIENCE_MILLISECONDS = 60_000;

/** The lock is an empty database's, since the system frees that when its holder dies. */
export async function exclusively<Result>(root: string, work: () => Promise<Result>): Promise<Result> {
  const lock = await connectSqlite(root, "versions.lock");
  const deadline = Date.now() + PATIENCE_MILLISECONDS;
  try {
    // SQLite's own waiting would block a holder in this same process.
    lock.exec("PRAGMA busy_timeout = 0");
    while (!lock.isTransaction) {
      try {
        lock.exec("BEGIN IMMEDIATE");
      } catch (error) {
        if ((error as { errcode?: number }).errcode !== SQLITE_BUSY) throw error;
        if (Date.now() > deadline)
          throw new UserError(`Another publish or deploy in ${root} has not finished in a minute.`);
        await sleep(20);
      }
    }
    return await work();
  } finally {
    lock.close();
  }
}

export async function writeWhole(path: string, text: string): Promise<void> {
  const real = await fs.realpath(path).catch(() => path);
  const draft = join(dirname(real), `.${crypto.randomUUID()}.tmp`);
  try {
    await fs.mkdir(dirname(real), { recursive: true });
    await fs.writeFile(draft, text, { flush: true });
    await fs.rename(draft, real);
  } catch (error) {
    await fs.unlink(draft).catch(() => undefined);
    throw new UserError(`${path} cannot be written: ${(error as Error).message}`);
  }
}
