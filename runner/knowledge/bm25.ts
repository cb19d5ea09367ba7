/** Ranking by words: BM25, with the constants and the weights that SQLite's FTS5 uses. */
import { Best, type Scored } from "./best.ts";
import { BLOCK_CHUNKS, POSTING_NUMBERS } from "./postings.ts";
import { stemOf, termsOf } from "./terms.ts";
import type { Postings, WordTable } from "./word-table.ts";

const MOST_QUERY_TERMS = 256;
const K1 = 1.2;
const B = 0.75;
/** Of a word that half of the chunks have. It still finds them, where nothing else does. */
const LEAST_WEIGHT = 1e-6;

interface Weighed extends Postings {
  weight: number;
}

function addScores(scores: Float64Array, { numbers, weight }: Weighed, usualLength: number): void {
  const perTerm = (K1 * B) / usualLength;
  for (let at = 0; at < numbers.length; at += POSTING_NUMBERS) {
    const count = numbers[at + 1] as number;
    const damping = K1 * (1 - B) + perTerm * (numbers[at + 2] as number);
    (scores[numbers[at] as number] as number) += (weight * count * (K1 + 1)) / (count + damping);
  }
}

function bestOf(postings: Weighed[], usualLength: number, limit: number): Scored[] {
  const best = new Best(limit);
  const blocks = [...Map.groupBy(postings, ({ block }) => block)].sort(([one], [other]) => one - other);
  for (const [block, lists] of blocks) {
    const scores = new Float64Array(BLOCK_CHUNKS);
    for (const list of lists) addScores(scores, list, usualLength);
    for (let place = 0; place < BLOCK_CHUNKS; place++) {
      const score = scores[place] as number;
      if (score > best.least) best.offer(block * BLOCK_CHUNKS + place, score);
    }
  }
  return best.found;
}

/** The best chunks of each table. The tables count as one collection, so that their scores compare. */
export function rankByWords(tables: WordTable[], query: string, limit: number): Scored[][] {
  const stems = [...new Set(termsOf(query).map(stemOf))].slice(0, MOST_QUERY_TERMS);
  const sizes = tables.map(({ size }) => size);
  const chunks = sizes.reduce((sum, size) => sum + size.chunks, 0);
  const usualLength = sizes.reduce((sum, { terms }) => sum + terms, 0) / chunks;
  const weighed = tables.map((): Weighed[] => []);
  for (const stem of stems) {
    const lists = tables.map((table, at) => (sizes[at]?.chunks ? table.postingsOf(stem) : []));
    const having = lists.flat().reduce((sum, { numbers }) => sum + numbers.length / POSTING_NUMBERS, 0);
    // Another process may have added chunks since they were counted.
    const weight = Math.max(Math.log((Math.max(chunks - having, 0) + 0.5) / (having + 0.5)), LEAST_WEIGHT);
    for (const [at, own] of lists.entries()) weighed[at]?.push(...own.map((list) => ({ ...list, weight })));
  }
  return weighed.map((postings) => bestOf(postings, usualLength, limit));
}
