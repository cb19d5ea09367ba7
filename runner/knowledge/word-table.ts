import type { DatabaseSync } from "node:sqlite";
import {
  BUCKETS,
  Additions,
  bucketOf,
  MOST_NUMBER,
  POSTING_NUMBERS,
  takePostings,
  without,
} from "./postings.ts";
import { mayBeEnglish, stemOf, termsOf } from "./terms.ts";
import { type Prepare, preparing } from "./statements.ts";

/** Chunks are grouped by id, so that adding or dropping one rewrites a bounded amount, however large the index. */
export const BLOCK_CHUNKS = 8192;
/** A larger map is slow and takes much memory, for a text whose words hardly repeat. */
const STEMS_AT_ONCE = 40_000;

const TABLES = `
  CREATE TABLE IF NOT EXISTS blocks (block INTEGER PRIMARY KEY, chunks INTEGER NOT NULL, terms INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS postings (block INTEGER NOT NULL, bucket INTEGER NOT NULL, numbers BLOB NOT NULL, UNIQUE (block, bucket))`;

export interface Cited {
  id: number;
  source: string;
  text: string;
}

export interface Postings {
  block: number;
  numbers: Uint16Array;
}

/** A file's name often says what its later chunks are about. */
function termsIn({ source, text }: Cited): string[] {
  return termsOf(`${source.replace(/^.*\/|\.\w+$/g, "")} ${text}`);
}

function blocksOf(chunks: Cited[]): Map<number, Cited[]> {
  return Map.groupBy(chunks, ({ id }) => Math.floor(id / BLOCK_CHUNKS));
}

function numbersIn(row: Record<string, unknown>): Uint16Array {
  return new Uint16Array((row.numbers as Uint8Array).buffer);
}

/** The postings of one block's chunks, and how many terms those have. */
function inverted(chunks: Cited[]): { additions: Additions; total: number } {
  const additions = new Additions();
  const byStem = new Map<string, number[]>();
  /** Saves stemming a word twice. */
  const byWord = new Map<string, number[]>();
  const listFor = (term: string): number[] => {
    const stem = stemOf(term);
    let list = byStem.get(stem);
    if (!list) byStem.set(stem, (list = []));
    if (mayBeEnglish(term)) byWord.set(term, list);
    return list;
  };
  let total = 0;
  for (const chunk of chunks) {
    const terms = termsIn(chunk);
    const place = chunk.id % BLOCK_CHUNKS;
    total += terms.length;
    for (const term of terms) {
      const list = byWord.get(term) ?? listFor(term);
      const last = list.length - POSTING_NUMBERS;
      if (last < 0 || list[last] !== place) list.push(place, 1, Math.min(terms.length, MOST_NUMBER));
      else list[last + 1] = Math.min((list[last + 1] as number) + 1, MOST_NUMBER);
    }
    if (byStem.size < STEMS_AT_ONCE && chunk !== chunks.at(-1)) continue;
    for (const [stem, list] of byStem) additions.add(stem, list);
    byStem.clear();
    byWord.clear();
  }
  return { additions, total };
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

  add(chunks: Cited[]): void {
    const append = this.prepared(`INSERT INTO postings VALUES (?, ?, ?)
      ON CONFLICT DO UPDATE SET numbers = CAST(numbers || excluded.numbers AS BLOB)`);
    for (const [block, own] of blocksOf(chunks)) {
      const { additions, total } = inverted(own);
      for (const [bucket, numbers] of additions) append.run(block, bucket, numbers);
      this.count(block, own.length, total);
    }
  }

  drop(chunks: Cited[]): void {
    const where = "WHERE block = ? AND bucket = ?";
    for (const [block, own] of blocksOf(chunks)) {
      const buckets = new Set<number>();
      let total = 0;
      for (const chunk of own) {
        const terms = termsIn(chunk);
        total += terms.length;
        if (buckets.size < BUCKETS) for (const term of terms) buckets.add(bucketOf(stemOf(term)));
      }
      const places = new Set(own.map(({ id }) => id % BLOCK_CHUNKS));
      for (const bucket of buckets) {
        const row = this.prepared(`SELECT numbers FROM postings ${where}`).get(block, bucket);
        const kept = row && without(numbersIn(row), places);
        if (kept?.length) this.prepared(`UPDATE postings SET numbers = ? ${where}`).run(kept, block, bucket);
        else this.prepared(`DELETE FROM postings ${where}`).run(block, bucket);
      }
      this.count(block, -own.length, -total);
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
