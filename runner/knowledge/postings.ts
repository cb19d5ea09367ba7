/**
 * A bucket is the postings of some stems, as 16-bit numbers. Each of its records has a stem's length, its characters,
 * how many numbers follow, and those. A stem may have several records, so that adding to a bucket is appending.
 */

/** Chunks are grouped by id, so that adding or dropping one rewrites a bounded amount, however large the index. */
export const BLOCK_CHUNKS = 8192;
/** A posting is a chunk's place in its block, how often it has the stem, and how many terms it has. */
export const POSTING_NUMBERS = 3;
export const MOST_NUMBER = 0xffff;
/** A row for each stem would be millions of rows for a book in Chinese. */
export const BUCKETS = 4096;

/** By FNV-1a. */
export function bucketOf(stem: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < stem.length; at++) hash = Math.imul(hash ^ stem.charCodeAt(at), 0x01000193);
  return ((hash ^ (hash >>> 16)) >>> 0) % BUCKETS;
}

/** What is to be appended to each bucket of one block. */
export class Additions {
  private readonly buckets = new Map<number, { numbers: Uint16Array; length: number }>();

  add(stem: string, postings: number[]): void {
    const key = bucketOf(stem);
    let bucket = this.buckets.get(key);
    if (!bucket) this.buckets.set(key, (bucket = { numbers: new Uint16Array(), length: 0 }));
    let { numbers, length } = bucket;
    bucket.length += stem.length + postings.length + 2;
    if (bucket.length > numbers.length) {
      bucket.numbers = new Uint16Array(bucket.length * 2);
      bucket.numbers.set(numbers);
      numbers = bucket.numbers;
    }
    numbers[length++] = stem.length;
    for (let at = 0; at < stem.length; at++) numbers[length++] = stem.charCodeAt(at);
    numbers[length++] = postings.length;
    for (const number of postings) numbers[length++] = number;
  }

  *[Symbol.iterator](): Iterator<[bucket: number, numbers: Uint16Array]> {
    for (const [key, { numbers, length }] of this.buckets) yield [key, numbers.subarray(0, length)];
  }
}

/** Gives where each record starts, and where its postings start and end. */
function eachRecord(bucket: Uint16Array, visit: (record: number, start: number, end: number) => void): void {
  for (let record = 0; record < bucket.length; ) {
    const start = record + (bucket[record] as number) + 2;
    const end = start + (bucket[start - 1] as number);
    visit(record, start, end);
    record = end;
  }
}

/** It moves them to the bucket's start, over what was there. */
export function takePostings(bucket: Uint16Array, stem: string): Uint16Array {
  let taken = 0;
  eachRecord(bucket, (record, start, end) => {
    if (bucket[record] !== stem.length) return;
    for (let at = 0; at < stem.length; at++) if (bucket[record + 1 + at] !== stem.charCodeAt(at)) return;
    bucket.copyWithin(taken, start, end);
    taken += end - start;
  });
  return bucket.subarray(0, taken);
}

export function without(bucket: Uint16Array, places: Set<number>): Uint16Array {
  const kept = new Uint16Array(bucket.length);
  let length = 0;
  eachRecord(bucket, (record, start, end) => {
    const first = length + start - record;
    let next = first;
    for (let at = start; at < end; at += POSTING_NUMBERS) {
      if (places.has(bucket[at] as number)) continue;
      for (let part = 0; part < POSTING_NUMBERS; part++) kept[next++] = bucket[at + part] as number;
    }
    if (next === first) return;
    for (let at = record; at < start - 1; at++) kept[length++] = bucket[at] as number;
    kept[length] = next - first;
    length = next;
  });
  return kept.subarray(0, length);
}
