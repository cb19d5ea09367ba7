import type { DatabaseSync } from "node:sqlite";
import { bucketOf, takePostings, without } from "./postings.ts";
import { type Prepare, preparing } from "./statements.ts";
import type { WordChanges } from "./word-changes.ts";

const TABLES = `
  CREATE TABLE IF NOT EXISTS blocks (block INTEGER PRIMARY KEY, chunks INTEGER NOT NULL, terms INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS postings (block INTEGER NOT NULL, bucket INTEGER NOT NULL, numbers BLOB NOT NULL, UNIQUE (block, bucket))`;

export interface Postings {
  block: number;
  numbers: Uint16Array;
}

function numbersIn(row: Record<string, unknown>): Uint16Array {
  return new Uint16Array((row.numbers as Uint8Array).buffer);
}

/**
 * Which chunks have each word. SQLite's FTS5 reads a row to score a chunk, which is most of a search's time,
 * and its scores from two indexes do not compare.
 */
export class WordTable {
  private readonly prepared: Prepare;

  constructor(database: DatabaseSync) {
    database.exec(TABLES);
    this.prepared = preparing(database);
  }

  get size(): { chunks: number; terms: number } {
    const sql = "SELECT total(chunks) AS chunks, total(terms) AS terms FROM blocks";
    return this.prepared(sql).get() as { chunks: number; terms: number };
  }

  postingsOf(stem: string): Postings[] {
    const sql = "SELECT block, numbers FROM blocks CROSS JOIN postings USING (block) WHERE bucket = ?";
    return this.prepared(sql)
      .all(bucketOf(stem))
      .map((row) => ({ block: row.block as number, numbers: takePostings(numbersIn(row), stem) }));
  }

  change({ dropped, added }: WordChanges): void {
    const where = "WHERE block = ? AND bucket = ?";
    for (const { block, chunks, terms, places, buckets } of dropped) {
      for (const bucket of buckets) {
        const row = this.prepared(`SELECT numbers FROM postings ${where}`).get(block, bucket);
        const kept = row && without(numbersIn(row), places);
        if (kept?.length) this.prepared(`UPDATE postings SET numbers = ? ${where}`).run(kept, block, bucket);
        else this.prepared(`DELETE FROM postings ${where}`).run(block, bucket);
      }
      this.count(block, -chunks, -terms);
    }
    const append = this.prepared(`INSERT INTO postings VALUES (?, ?, ?)
      ON CONFLICT DO UPDATE SET numbers = CAST(numbers || excluded.numbers AS BLOB)`);
    for (const { block, chunks, terms, additions } of added) {
      for (const [bucket, numbers] of additions) append.run(block, bucket, numbers);
      this.count(block, chunks, terms);
    }
  }

  private count(block: number, chunks: number, terms: number): void {
    this.prepared(`INSERT INTO blocks VALUES (?, ?, ?)
      ON CONFLICT DO UPDATE SET chunks = chunks + excluded.chunks, terms = terms + excluded.terms`).run(
      block,
      chunks,
      terms,
    );
    this.prepared("DELETE FROM blocks WHERE block = ? AND chunks = 0").run(block);
  }
}
