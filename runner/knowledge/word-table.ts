import type { DatabaseSync } from "node:sqlite";
import { stemOf, termsOf } from "./terms.ts";
import { type Prepare, preparing } from "./statements.ts";

/** Chunks are grouped by id, so that adding or dropping one rewrites a bounded amount, however large the index. */
export const BLOCK_CHUNKS = 8192;
/** A posting is a chunk's place in its block, how often it has the stem, and how many terms it has. */
export const POSTING_NUMBERS = 3;
const MOST_COUNT = 0xffff;

const TABLES = `
  CREATE TABLE IF NOT EXISTS blocks (block INTEGER PRIMARY KEY, chunks INTEGER NOT NULL, terms INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS postings (block INTEGER NOT NULL, stem TEXT NOT NULL, numbers BLOB NOT NULL, UNIQUE (block, stem))`;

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

/** The postings of one block's chunks by stem, and how many terms those chunks have. */
function inverted(chunks: Cited[]): { byStem: Map<string, number[]>; total: number } {
  const byStem = new Map<string, number[]>();
  const byTerm = new Map<string, number[]>();
  const listFor = (term: string): number[] => {
    const stem = stemOf(term);
    const list = byStem.get(stem) ?? [];
    byStem.set(stem, list);
    byTerm.set(term, list);
    return list;
  };
  let total = 0;
  for (const chunk of chunks) {
    const terms = termsIn(chunk);
    const place = chunk.id % BLOCK_CHUNKS;
    total += terms.length;
    for (const term of terms) {
      const list = byTerm.get(term) ?? listFor(term);
      const last = list.length - POSTING_NUMBERS;
      if (last < 0 || list[last] !== place) list.push(place, 1, Math.min(terms.length, MOST_COUNT));
      else list[last + 1] = Math.min((list[last + 1] as number) + 1, MOST_COUNT);
    }
  }
  return { byStem, total };
}

/**
 * Which chunks have each word. SQLite's FTS5 reads a row to score a chunk, which makes a query some ten times slower,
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
    const sql = "SELECT block, numbers FROM blocks CROSS JOIN postings USING (block) WHERE stem = ?";
    return this.prepared(sql)
      .all(stem)
      .map(({ block, numbers }) => ({
        block: block as number,
        numbers: new Uint16Array((numbers as Uint8Array).buffer),
      }));
  }

  add(chunks: Cited[]): void {
    const append = this.prepared(`INSERT INTO postings VALUES (?, ?, ?)
      ON CONFLICT DO UPDATE SET numbers = CAST(numbers || excluded.numbers AS BLOB)`);
    for (const [block, own] of blocksOf(chunks)) {
      const { byStem, total } = inverted(own);
      for (const [stem, list] of byStem) append.run(block, stem, new Uint16Array(list));
      this.count(block, own.length, total);
    }
  }

  drop(chunks: Cited[]): void {
    const where = "WHERE block = ? AND stem = ?";
    for (const [block, own] of blocksOf(chunks)) {
      const { byStem, total } = inverted(own);
      const gone = new Set(own.map(({ id }) => id % BLOCK_CHUNKS));
      for (const stem of byStem.keys()) {
        const row = this.prepared(`SELECT numbers FROM postings ${where}`).get(block, stem);
        if (!row) continue;
        const numbers = new Uint16Array((row.numbers as Uint8Array).buffer);
        let kept = 0;
        for (let at = 0; at < numbers.length; at += POSTING_NUMBERS) {
          if (gone.has(numbers[at] as number)) continue;
          for (let part = 0; part < POSTING_NUMBERS; part++) numbers[kept++] = numbers[at + part] as number;
        }
        if (kept === 0) this.prepared(`DELETE FROM postings ${where}`).run(block, stem);
        else
          this.prepared(`UPDATE postings SET numbers = ? ${where}`).run(numbers.slice(0, kept), block, stem);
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
