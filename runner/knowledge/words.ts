/** Ranking by words: BM25, as SQLite's FTS5 has it. */
import type { DatabaseSync } from "node:sqlite";
import { memorySqlite } from "../store/sqlite.ts";
import { termsOf } from "./terms.ts";

const MOST_QUERY_TERMS = 256;

/** The terms come ready, so the tokenizer only parts them at spaces and stems those that are English. */
export const WORDS_TABLE =
  "CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(terms, tokenize = 'porter ascii', content = '', contentless_delete = 1)";

interface Cited {
  source: string;
  text: string;
}

/** A file's name often says what its later chunks are about. */
export function wordsOf({ source, text }: Cited): string {
  const name = source.replace(/^.*\/|\.\w+$/g, "");
  return termsOf(`${name} ${text}`).join(" ");
}

/** Row ids, the best first. Each term is quoted, so nothing in a query is an operator. */
export function matchOf(database: DatabaseSync, query: string, limit: number): number[] {
  const terms = [...new Set(termsOf(query))].slice(0, MOST_QUERY_TERMS);
  if (terms.length === 0) return [];
  return database
    .prepare("SELECT rowid FROM words WHERE words MATCH ? ORDER BY bm25(words), rowid LIMIT ?")
    .all(terms.map((term) => `"${term}"`).join(" OR "), limit)
    .map(({ rowid }) => rowid as number);
}

/** One order for the best of several indexes, whose own scores do not compare. */
export function rankTogether<Found extends Cited>(lists: Found[][], query: string): Found[] {
  const all = lists.flat();
  if (lists.filter((list) => list.length > 0).length < 2) return all;
  const database = memorySqlite();
  try {
    database.exec(WORDS_TABLE);
    const add = database.prepare("INSERT INTO words (rowid, terms) VALUES (?, ?)");
    for (const [place, found] of all.entries()) add.run(place, wordsOf(found));
    return matchOf(database, query, all.length).map((place) => all[place] as Found);
  } finally {
    database.close();
  }
}
