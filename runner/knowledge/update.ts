/**
 * Brings an index up to date in rounds. Each is a call of its own, so the trace shows progress, limits are checked
 * between requests, and work that was cut short goes on from where it stopped.
 */
import { dataOf } from "../data/call.ts";
import type { CallChannel } from "../steps/executor.ts";
import { type Base, type Shelf, SHELVES } from "./base.ts";
import { catchUp } from "./catch-up.ts";
import { embedChunks } from "./embed-chunks.ts";
import { Scan } from "./scan.ts";
import { listSources } from "./sources.ts";

/** Of a shelf that has all its chunks: lets go of the vectors that none needs, and counts those that it lacks. */
async function settle(base: Base, shelf: Shelf, channel: CallChannel): Promise<number> {
  const { vectors } = await base.open(shelf, channel);
  if (base.embedder) vectors.use(base.embedder.identity);
  const unused = vectors.dropUnused();
  await base.sharedEmbeddings(channel)?.drop(unused);
  return base.embedder ? vectors.countLacking() : 0;
}

/** Gives the number of chunks on each shelf that have no vector yet. */
async function indexTexts(base: Base, shelves: readonly Shelf[]): Promise<number[]> {
  // Only calls touch it, so a resumed run simply looks again.
  let scan: Scan | undefined;
  const advance = async (channel: CallChannel): Promise<boolean> => {
    if (shelves.includes("sources")) {
      scan ??= new Scan(base, await base.open("sources", channel), await listSources(base, channel));
      await scan.advance(channel.signal);
      if (!scan.isDone) return false;
    }
    const texts = (await dataOf(channel)).ingested(base.key);
    return catchUp(base, await base.open("ingested", channel), texts, channel.signal);
  };
  for (;;) {
    const lacking = await base.caller.call<number[] | null, number[] | null>({
      ...base.callLimits,
      request: { index: base.name },
      whenReplayed: [],
      isLookup: true,
      async send(channel) {
        base.isIndexedHere = await advance(channel);
        const response = base.isIndexedHere
          ? await Promise.all(shelves.map((shelf) => settle(base, shelf, channel)))
          : null;
        const news = scan?.news ?? [];
        return { response, note: news.length === 0 ? undefined : `[${base.name}] ${news.join(" ")}` };
      },
      accept: (response) => response,
    });
    if (lacking) return lacking;
  }
}

export async function bringUpToDate(base: Base, shelves: readonly Shelf[] = SHELVES): Promise<void> {
  const lacking = await indexTexts(base, shelves);
  for (const [at, shelf] of shelves.entries()) await embedChunks(base, shelf, lacking[at] ?? 0);
}
