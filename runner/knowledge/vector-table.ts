import type { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../failure.ts";
import { inTransaction } from "../store/sqlite.ts";
import { untilWritten } from "./until-written.ts";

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

/** Every vector, end to end. */
interface Matrix {
  ids: number[];
  numbers: Float32Array;
  width: number;
}

/** Of length 1, so that a cosine is one product. */
function unit(vector: number[]): Float32Array {
  const length = Math.hypot(...vector) || 1;
  return new Float32Array(vector.map((part) => part / length));
}

/** Four sums, so that the processor need not wait for one addition before the next. */
function product(numbers: Float32Array, start: number, wanted: Float32Array): number {
  const { length } = wanted;
  let first = 0;
  let second = 0;
  let third = 0;
  let fourth = 0;
  let at = 0;
  for (; at + 3 < length; at += 4) {
    first += (numbers[start + at] as number) * (wanted[at] as number);
    second += (numbers[start + at + 1] as number) * (wanted[at + 1] as number);
    third += (numbers[start + at + 2] as number) * (wanted[at + 2] as number);
    fourth += (numbers[start + at + 3] as number) * (wanted[at + 3] as number);
  }
  for (; at < length; at++) first += (numbers[start + at] as number) * (wanted[at] as number);
  return first + second + third + fourth;
}

function changedWidth(now: number, before: number): Failure {
  const cause = `The model now gives ${now} numbers for a text, and gave ${before} before.`;
  return new Failure("node_error", `${cause} Run "agentgraph index --rebuild".`);
}

function matrixIn(database: DatabaseSync): Matrix {
  const rows = database.prepare(
    "SELECT id, vector, (SELECT count(*) FROM chunks) AS most FROM chunks JOIN vectors USING (hash) ORDER BY id",
  );
  let matrix: Matrix | undefined;
  for (const { id, vector, most } of rows.iterate()) {
    const numbers = new Float32Array((vector as Uint8Array).buffer);
    matrix ??= {
      ids: [],
      numbers: new Float32Array((most as number) * numbers.length),
      width: numbers.length,
    };
    if (numbers.length !== matrix.width) throw changedWidth(numbers.length, matrix.width);
    matrix.numbers.set(numbers, matrix.ids.length * matrix.width);
    matrix.ids.push(id as number);
  }
  return matrix ?? { ids: [], numbers: new Float32Array(), width: 0 };
}

/** The vectors of an index's chunks, all from one model. */
export class VectorTable {
  private readonly database: DatabaseSync;
  private readonly lock: DatabaseSync;
  private readonly matrix: () => Matrix;
  readonly countLacking: () => number;

  constructor(database: DatabaseSync, lock: DatabaseSync) {
    this.database = database;
    this.lock = lock;
    database.exec(TABLES);
    lock.exec("PRAGMA busy_timeout = 0");
    this.matrix = untilWritten(database, () => matrixIn(database));
    const counting = `SELECT count(DISTINCT hash) AS count ${LACKING}`;
    this.countLacking = untilWritten(database, () => database.prepare(counting).get()?.count as number);
  }

  get model(): string | undefined {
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
    const { ids, numbers, width } = this.matrix();
    this.require(model);
    if (ids.length > 0 && width !== wanted.length) throw changedWidth(wanted.length, width);
    for (let row = 0, least = 0; row < ids.length; row++) {
      const similarity = product(numbers, row * width, wanted);
      if (similarity <= least) continue;
      const id = ids[row] as number;
      best.splice(best.findLastIndex((other) => other.similarity >= similarity) + 1, 0, { id, similarity });
      best.splice(limit);
      least = best[limit - 1]?.similarity ?? 0;
    }
    return best;
  }

  close(): void {
    this.lock.close();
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
