import { randomUUID } from "node:crypto";
import type { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../failure.ts";
import type { Vectors } from "../store/embeddings.ts";
import { inTransaction } from "../store/sqlite.ts";
import type { Scored } from "./best.ts";
import { type Prepare, preparing, untilWritten } from "./statements.ts";
import { VectorMatrix } from "./vector-matrix.ts";

const LOCK_POLL_MILLISECONDS = 20;
/** Past this share of dropped chunks among the vectors in memory, they are read afresh. */
const MOST_STALE_SHARE = 1 / 4;

/**
 * A vector goes by its text's hash, so a passage that an edit left alone is not paid for again. Every chunk up to the id
 * `through` has one. `era` changes whenever they are all dropped, and `dropped` counts the chunks that went since.
 */
const TABLES = `
  CREATE TABLE IF NOT EXISTS vectors (hash TEXT PRIMARY KEY, vector BLOB NOT NULL);
  CREATE TABLE IF NOT EXISTS embedding (model TEXT NOT NULL, era TEXT NOT NULL, through INTEGER NOT NULL, dropped INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS released (hash TEXT PRIMARY KEY) WITHOUT ROWID`;
const LACKING = `FROM chunks WHERE id > (SELECT through FROM embedding)
  AND NOT EXISTS (SELECT 1 FROM vectors WHERE vectors.hash = chunks.hash)`;

export type Unembedded = { hash: string; text: string };

type State = { model: string; era: string; through: number; dropped: number };

/** Of length 1, so that a cosine is one product. */
export function unit(vector: number[]): Float32Array {
  const length = Math.sqrt(vector.reduce((sum, part) => sum + part * part, 0)) || 1;
  const scaled = new Float32Array(vector.length);
  for (let at = 0; at < vector.length; at++) scaled[at] = (vector[at] as number) / length;
  return scaled;
}

function requireWidth({ ids, width }: VectorMatrix, { length }: Float32Array): void {
  if (ids.length === 0 || length === width) return;
  const cause = `The model now gives ${length} numbers for a text, and gave ${width} before.`;
  throw new Failure(
    "node_error",
    `${cause} Run "agentgraph index --rebuild". For workers, add --workers and restart them.`,
  );
}

/** The vectors of an index's chunks, all from one model. */
export class VectorTable {
  private readonly database: DatabaseSync;
  private readonly lock: DatabaseSync;
  private readonly prepared: Prepare;
  /** What searches have read so far, and the table's state when they began. */
  private loaded: { matrix: VectorMatrix; since: State } | undefined;
  readonly countLacking: () => number;

  constructor(database: DatabaseSync, lock: DatabaseSync) {
    this.database = database;
    this.lock = lock;
    this.prepared = preparing(database);
    database.exec(TABLES);
    lock.exec("PRAGMA busy_timeout = 0");
    const counting = `SELECT count(DISTINCT hash) AS count ${LACKING}`;
    this.countLacking = untilWritten(database, () => this.prepared(counting).get()?.count as number);
  }

  get model(): string | undefined {
    return this.state?.model;
  }

  private get state(): State | undefined {
    return this.prepared("SELECT * FROM embedding").get() as State | undefined;
  }

  /** Drops the vectors of any other model. */
  use(model: string): void {
    if (this.model === model) return;
    inTransaction(this.database, () => {
      if (this.model === model) return;
      this.clear();
      this.prepared("INSERT INTO embedding VALUES (?, ?, 0, 0)").run(model, randomUUID());
    });
  }

  clear(): void {
    this.database.exec("DELETE FROM embedding; DELETE FROM vectors");
  }

  /** Within the transaction that has changed the chunks, with the hashes of those that it dropped. */
  follow(dropped: string[]): void {
    for (const hash of dropped) this.prepared("INSERT OR IGNORE INTO released VALUES (?)").run(hash);
    this.prepared(`UPDATE embedding SET dropped = dropped + ?, through =
      coalesce((SELECT id - 1 ${LACKING} ORDER BY id LIMIT 1), (SELECT max(id) FROM chunks), 0)`).run(
      dropped.length,
    );
  }

  /** For the end of an update, since a passage may have moved to a document that was read later. Gives their hashes. */
  dropUnused(): string[] {
    if (!this.prepared("SELECT 1 FROM released").get()) return [];
    let unused: string[] = [];
    inTransaction(this.database, () => {
      unused = this.prepared(`DELETE FROM vectors WHERE hash IN (SELECT hash FROM released)
        AND NOT EXISTS (SELECT 1 FROM chunks WHERE chunks.hash = vectors.hash) RETURNING hash`)
        .all()
        .map(({ hash }) => hash as string);
      this.database.exec("DELETE FROM released");
    });
    return unused;
  }

  /** The next chunks that need a vector. Those with the same text count once. */
  lacking(limit: number): Unembedded[] {
    const rows = this.prepared(`SELECT hash, text ${LACKING} ORDER BY id LIMIT ?`).all(limit) as Unembedded[];
    return [...new Map(rows.map((row) => [row.hash, row])).values()];
  }

  add(model: string, vectors: Vectors): void {
    const add = this.prepared("INSERT OR REPLACE INTO vectors VALUES (?, ?)");
    inTransaction(this.database, () => {
      this.require(model);
      for (const [hash, vector] of vectors) add.run(hash, vector);
      this.follow([]);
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
  nearest(model: string, query: number[], limit: number): Scored[] {
    const now = this.require(model);
    const { matrix, since } = this.load(now);
    const wanted = unit(query);
    requireWidth(matrix, wanted);
    const finding = this.prepared("SELECT 1 FROM chunks WHERE id = ?");
    return matrix.nearest(wanted, limit, (id) => now.dropped === since.dropped || Boolean(finding.get(id)));
  }

  close(): void {
    this.lock.close();
  }

  /** Reads only the vectors that are new, so that a search after an `Ingest` costs little more than any other. */
  private load(now: State): { matrix: VectorMatrix; since: State } {
    let { loaded } = this;
    if (
      loaded?.since.era !== now.era ||
      now.dropped - loaded.since.dropped > loaded.matrix.ids.length * MOST_STALE_SHARE
    )
      this.loaded = loaded = { matrix: new VectorMatrix(), since: now };
    const { matrix } = loaded;
    const rows = this.prepared(
      "SELECT id, vector FROM chunks CROSS JOIN vectors USING (hash) WHERE id > ? AND id <= ? ORDER BY id",
    );
    for (const { id, vector } of rows.iterate(matrix.ids.at(-1) ?? 0, now.through)) {
      const numbers = new Float32Array((vector as Uint8Array).buffer);
      requireWidth(matrix, numbers);
      matrix.add(id as number, numbers);
    }
    return loaded;
  }

  private require(model: string): State {
    const { state } = this;
    if (state?.model === model) return state;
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
