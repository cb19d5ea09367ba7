/** Works out what dropping and adding chunks does to the words' table. This is most of indexing, and needs no database. */
import { setImmediate } from "node:timers/promises";
import { Additions, BLOCK_CHUNKS, BUCKETS, bucketOf, MOST_NUMBER, POSTING_NUMBERS } from "./postings.ts";
import { mayBeEnglish, stemOf, termsOf } from "./terms.ts";

/** A larger map is slow and takes much memory, for a text whose words hardly repeat. */
const STEMS_AT_ONCE = 40_000;
const STRETCH_MILLISECONDS = 50;

export interface Cited {
  id: number;
  source: string;
  text: string;
}

/** Some chunks of one block, and how many terms they have. */
interface Share {
  block: number;
  chunks: number;
  terms: number;
}

type Addition = Share & { additions: Additions };
type Removal = Share & { places: Set<number>; buckets: Set<number> };

export interface WordChanges {
  dropped: Removal[];
  added: Addition[];
}

/** One document can take many seconds, in which a worker must renew its leases and other runs must go on. */
class Pace {
  private readonly signal: AbortSignal | undefined;
  private since = performance.now();

  constructor(signal: AbortSignal | undefined) {
    this.signal = signal;
  }

  get isDue(): boolean {
    return performance.now() - this.since > STRETCH_MILLISECONDS;
  }

  async pause(): Promise<void> {
    await setImmediate(undefined, { signal: this.signal });
    this.since = performance.now();
  }
}

/** A file's name often says what its later chunks are about. */
function termsIn({ source, text }: Cited): string[] {
  return termsOf(`${source.replace(/^.*\/|\.\w+$/g, "")} ${text}`);
}

function blocksOf(chunks: Cited[]): Map<number, Cited[]> {
  return Map.groupBy(chunks, ({ id }) => Math.floor(id / BLOCK_CHUNKS));
}

async function additionOf(block: number, chunks: Cited[], pace: Pace): Promise<Addition> {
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
    if (pace.isDue) await pace.pause();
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
  return { block, chunks: chunks.length, terms: total, additions };
}

async function removalOf(block: number, chunks: Cited[], pace: Pace): Promise<Removal> {
  const buckets = new Set<number>();
  let total = 0;
  for (const chunk of chunks) {
    if (pace.isDue) await pace.pause();
    const terms = termsIn(chunk);
    total += terms.length;
    if (buckets.size < BUCKETS) for (const term of terms) buckets.add(bucketOf(stemOf(term)));
  }
  const places = new Set(chunks.map(({ id }) => id % BLOCK_CHUNKS));
  return { block, chunks: chunks.length, terms: total, places, buckets };
}

export async function wordChangesOf(
  dropped: Cited[],
  added: Cited[],
  signal?: AbortSignal,
): Promise<WordChanges> {
  const pace = new Pace(signal);
  const changes: WordChanges = { dropped: [], added: [] };
  for (const [block, own] of blocksOf(dropped)) changes.dropped.push(await removalOf(block, own, pace));
  for (const [block, own] of blocksOf(added)) changes.added.push(await additionOf(block, own, pace));
  return changes;
}
