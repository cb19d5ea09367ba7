import { readdirSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { connectSqlite, STORE_FOLDER } from "../store/sqlite.ts";
import { PassageIndex } from "./passage-index.ts";

const IDLE_MILLISECONDS = 60_000;

export interface Borrowed {
  index: PassageIndex;
  close(): Promise<void>;
}

interface Kept {
  index: PassageIndex;
  inode: bigint | undefined;
  users: number;
  idle?: NodeJS.Timeout;
}

const kept = new Map<string, Kept>();

function inodeOf(path: string): bigint | undefined {
  return statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;
}

/** The indexes whose names start with that of one that exists. */
export function indexesStarting(root: string, file: string): string[] {
  const folder = posix.dirname(file);
  return readdirSync(join(root, STORE_FOLDER, folder))
    .map((name) => `${folder}/${name}`)
    .filter((name) => name.startsWith(file) && name.endsWith(".db"))
    .map((name) => name.slice(0, -".db".length));
}

/** An index stays open for a while after its last run, since reading its vectors costs far more than a search. */
export async function borrowIndex(root: string, file: string): Promise<Borrowed> {
  const path = join(root, STORE_FOLDER, `${file}.db`);
  let entry = kept.get(path);
  // Its file may have been deleted since.
  if (!entry || entry.inode !== inodeOf(path)) {
    const index = new PassageIndex(
      await connectSqlite(root, `${file}.db`),
      await connectSqlite(root, `${file}.lock`),
    );
    // Runs that start together would otherwise each hold all the vectors.
    if (kept.get(path) !== entry) return index.close().then(() => borrowIndex(root, file));
    entry = { index, inode: inodeOf(path), users: 0 };
    kept.set(path, entry);
  }
  const lent = entry;
  const drop = (): void => {
    if (kept.get(path) === lent) kept.delete(path);
    void lent.index.close();
  };
  clearTimeout(lent.idle);
  lent.users++;
  return {
    index: lent.index,
    async close() {
      if (--lent.users === 0) lent.idle = setTimeout(drop, IDLE_MILLISECONDS).unref();
    },
  };
}
