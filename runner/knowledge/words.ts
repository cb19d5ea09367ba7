/** Ranking by words: BM25, as SQLite's FTS5 has it. */
import type { DatabaseSync } from "node:sqlite";
import { memorySqlite } from "../store/sqlite.ts";
import { termsOf } from "./terms.ts";

const MOST_QUERY_TERMS = 256;
const FEWEST_ROWS_TO_PRUNE = 1000;
/** However often a row has a term, it scores less than this many times the term's weight: BM25's k1 + 1. */
const MOST_TERM_FACTOR = 2.2;

type Ranked = { rowid: number; score: number };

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

/** Each term is quoted, so nothing in a query is an operator. */
function anyOf(terms: string[]): string {
  return terms.map((term) => `"${term}"`).join(" OR ");
}

function ranked(database: DatabaseSync, terms: string[], limit: number, needed?: string[]): Ranked[] {
  // The plus keeps SQLite from matching the terms anew for each of those rows.
  const only = needed ? "AND +rowid IN (SELECT rowid FROM words WHERE words MATCH ?)" : "";
  const sql = `SELECT rowid, -bm25(words) AS score FROM words WHERE words MATCH ? ${only} ORDER BY score DESC, rowid LIMIT ?`;
  return database.prepare(sql).all(anyOf(terms), ...(needed ? [anyOf(needed)] : []), limit) as Ranked[];
}

/**
 * Scoring a row is the dear part, so this scores only those with one of the rarer terms. It gives nothing unless the
 * result proves that the common terms together could not have lifted any other row into it.
 */
function rankedByRare(
  database: DatabaseSync,
  terms: string[],
  limit: number,
  size: number,
): Ranked[] | undefined {
  const counting = database.prepare("SELECT count(*) AS rows FROM words WHERE words MATCH ?");
  const weighed = terms
    .map((term) => {
      const rows = counting.get(anyOf([term]))?.rows as number;
      return { term, rows, weight: Math.log((size - rows + 0.5) / (rows + 0.5)) };
    })
    .filter(({ weight }) => weight > 0)
    .sort((one, other) => one.rows - other.rows);
  let rowsSoFar = 0;
  const likelyLeast = weighed.find(({ rows }) => (rowsSoFar += rows) >= limit)?.weight;
  if (likelyLeast === undefined) return undefined;
  const rare = weighed.map(({ term }) => term);
  const weighty = [...rare];
  let mostWithout = 0;
  for (const { weight } of weighed.toReversed()) {
    if (mostWithout + MOST_TERM_FACTOR * weight >= likelyLeast) break;
    mostWithout += MOST_TERM_FACTOR * weight;
    rare.pop();
  }
  const best = ranked(database, weighty, limit, mostWithout > 0 ? rare : undefined);
  return (best[limit - 1]?.score ?? 0) > mostWithout ? best : undefined;
}

/** Row ids, the best first, from a table of `size` rows. */
export function matchOf(database: DatabaseSync, query: string, limit: number, size: number): number[] {
  const terms = [...new Set(termsOf(query))].slice(0, MOST_QUERY_TERMS);
  if (terms.length === 0 || size === 0) return [];
  const best = size < FEWEST_ROWS_TO_PRUNE ? undefined : rankedByRare(database, terms, limit, size);
  return (best ?? ranked(database, terms, limit)).map(({ rowid }) => rowid);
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
    return matchOf(database, query, all.length, all.length).map((place) => all[place] as Found);
  } finally {
    database.close();
  }
}
