import type { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../failure.ts";
import { inTransaction } from "../store/sqlite.ts";

const LOCK_POLL_MILLISECONDS = 20;

/** A vector goes by its text's hash, so a passage that an edit left alone is not paid for again. */
const TABLES = `
  CREATE TABLE IF NOT EXISTS vectors (hash TEXT PRIMARY KEY, vector BLOB NOT NULL);
  CREATE TABLE IF NOT EXISTS embedding (model TEXT NOT NULL, through INTEGER NOT NULL)`;
const LACKING = `FROM chunks WHERE id > (SELECT through FROM embedding)
  AND NOT EXISTS (SELECT 1 FROM vectors WHERE vectors.hash = chunks.hash)`;

export interface Unembedded {
  hash: string;
  text: string;
}

export interface Neighbour {
  id: number;
  similarity: number;
}

interface Row {
  id: number;
  vector: Float32Array;
}

/** Of length 1, so that a cosine is one product. */
function unit(vector: number[]): Float32Array {
  const length = Math.hypot(...vector) || 1;
  return new Float32Array(vector.map((part) => part / length));
}

function product(one: Float32Array, other: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < one.length; at++) sum += (one[at] as number) * (other[at] as number);
  return sum;
}

/** The vectors of an index's chunks, all from one model. */
export class VectorTable {
  private readonly database: DatabaseSync;
  private readonly lock: DatabaseSync;
  private loaded: { stamp: string; rows: Row[] } | undefined;

  constructor(database: DatabaseSync, lock: DatabaseSync) {
    this.database = database;
    this.lock = lock;
    database.exec(TABLES);
    lock.exec("PRAGMA busy_timeout = 0");
  }

  private get model(): string | undefined {
    return this.database.prepare("SELECT model FROM embedding").get()?.model as string | undefined;
  }

  /** Drops the vectors of any other model. */
  use(model: string): void {
    if (this.model === model) return;
    inTransaction(this.database, () => {
      if (this.model === model) return;
      this.clear();
      this.database.prepare("INSERT INTO embedding VALUES (?, 0)").run(model);
    });
  }

  clear(): void {
    this.database.exec("DELETE FROM embedding; DELETE FROM vectors");
  }

  dropUnused(): void {
    this.database.exec("DELETE FROM vectors WHERE hash NOT IN (SELECT hash FROM chunks)");
  }

  countLacking(): number {
    return this.database.prepare(`SELECT count(DISTINCT hash) AS count ${LACKING}`).get()?.count as number;
  }

  /** The next chunks that need a vector. Those with the same text count once. */
  lacking(limit: number): Unembedded[] {
    const rows = this.database.prepare(`SELECT hash, text ${LACKING} ORDER BY id LIMIT ?`).all(limit);
    return [...new Map(rows.map((row) => [row.hash, row as unknown as Unembedded])).values()];
  }

  add(model: string, chunks: Unembedded[], vectors: number[][]): void {
    const { database } = this;
    const add = database.prepare("INSERT OR REPLACE INTO vectors VALUES (?, ?)");
    inTransaction(database, () => {
      this.require(model);
      for (const [at, { hash }] of chunks.entries()) add.run(hash, unit(vectors[at] as number[]));
      database.exec(`UPDATE embedding SET through =
        coalesce((SELECT id - 1 ${LACKING} ORDER BY id LIMIT 1), (SELECT max(id) FROM chunks), 0)`);
    });
  }

  /** Keeps two searches from paying for the same vectors. The system lets go of a dead process's lock. */
  async alone<Result>(work: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
    while (!this.tryLock()) await sleep(LOCK_POLL_MILLISECONDS, undefined, { signal });
    try {
      return await work();
    } finally {
      if (this.lock.isOpen) this.lock.exec("ROLLBACK");
    }
  }

  /** Exact, by cosine, the nearest first. */
  nearest(model: string, query: number[], limit: number): Neighbour[] {
    const wanted = unit(query);
    const best: Neighbour[] = [];
    for (const { id, vector } of this.rows(model)) {
      if (vector.length !== wanted.length) {
        const cause = `The model now gives ${wanted.length} numbers for a text, and gave ${vector.length} before.`;
        throw new Failure("node_error", `${cause} Run "agentgraph index --rebuild".`);
      }
      const similarity = product(vector, wanted);
      if (similarity <= (best[limit - 1]?.similarity ?? 0)) continue;
      best.splice(best.findLastIndex((other) => other.similarity >= similarity) + 1, 0, { id, similarity });
      best.splice(limit);
    }
    return best;
  }

  close(): void {
    this.lock.close();
  }

  /** Read from the file once, and again after anyone has written to it. */
  private rows(model: string): Row[] {
    const { database } = this;
    const stamp = JSON.stringify(
      database.prepare("SELECT data_version, total_changes() FROM pragma_data_version").get(),
    );
    if (this.loaded?.stamp !== stamp) {
      const stored = database.prepare("SELECT id, vector FROM chunks JOIN vectors USING (hash)").all();
      const rows = stored.map(({ id, vector }) => ({
        id: id as number,
        vector: new Float32Array((vector as Uint8Array).buffer),
      }));
      this.loaded = { stamp, rows };
    }
    this.require(model);
    return this.loaded.rows;
  }

  private require(model: string): void {
    if (this.model !== model)
      throw new Failure(
        "resource_unavailable",
        "Another run is indexing this knowledge anew. Run this one again.",
      );
  }

  private tryLock(): boolean {
    if (this.lock.isTransaction) return false;
    try {
      this.lock.exec("BEGIN IMMEDIATE");
      return true;
    } catch (error) {
      if (/locked/.test((error as Error).message)) return false;
      throw error;
    }
  }
}
