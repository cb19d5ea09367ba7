import type { Usage } from "../../protocol/events.ts";
import { addUsage, noUsage } from "../../protocol/run-state.ts";
import { embed } from "../models/embed.ts";
import type { CallChannel } from "../steps/executor.ts";
import { Base, type Caller, type CallSettings, SHELVES } from "./base.ts";
import type { Scored } from "./best.ts";
import { rankByWords } from "./bm25.ts";
import type { PassageIndex } from "./passage-index.ts";
import { type Candidate, fused, type Hit } from "./ranking.ts";
import { bringUpToDate } from "./update.ts";

/** A passage that is middling by both words and meaning can be the best overall. */
const FEWEST_CANDIDATES = 50;
/** Some 2,000 tokens in any script, which embedding models take. */
const MOST_QUERY_CHARACTERS = 2000;

export interface Query extends CallSettings {
  knowledge: string[];
  text: string;
  limit: number;
}

interface Opened {
  base: Base;
  index: PassageIndex;
  key: string;
}

type Found = Opened & Scored & Candidate;

/** Bases that put a query to the same model in the same way share its vector, and their similarities compare. */
function spaceOf({ embedder }: Base): string {
  return embedder ? `${embedder.identity} ${embedder.queryPrefix}` : "";
}

/** One order from the best of each index, whose scores compare. */
function merged(all: Opened[], lists: Scored[][], count: number): Found[] {
  return all
    .flatMap(({ base, index, key }, at) =>
      (lists[at] ?? []).map(({ id, score }) => ({
        id,
        score,
        base,
        index,
        key: `${key} ${id}`,
        rankings: base.embedder ? 2 : 1,
      })),
    )
    .sort((one, other) => other.score - one.score)
    .slice(0, count);
}

async function openAll(bases: Base[], channel: CallChannel): Promise<Opened[]> {
  const opening = bases.flatMap((base) =>
    SHELVES.map(async (shelf) => ({
      base,
      index: await base.open(shelf, channel),
      key: `${base.name} ${shelf}`,
    })),
  );
  return Promise.all(opening);
}

async function bestHits(
  bases: Base[],
  text: string,
  limit: number,
  channel: CallChannel,
): Promise<{ response: Hit[]; usage: Usage }> {
  const count = Math.max(limit, FEWEST_CANDIDATES);
  const all = await openAll(bases, channel);
  const usage = noUsage();
  const spaces = [];
  for (const alike of Map.groupBy(all, ({ base }) => spaceOf(base)).values()) {
    const embedder = alike[0]?.base.embedder;
    if (!embedder) continue;
    const embedded = await embed(embedder.endpoint, [embedder.queryPrefix + text], channel.signal);
    addUsage(usage, embedded.usage);
    spaces.push({ alike, model: embedder.identity, vector: embedded.vectors[0] as number[] });
  }
  // Nothing waits from here on, so no other run of this process can replace a passage that has been ranked.
  const byWords = merged(
    all,
    rankByWords(
      all.map(({ index }) => index.words),
      text,
      count,
    ),
    count,
  );
  const byMeaning = spaces.map(({ alike, model, vector }) =>
    merged(
      alike,
      alike.map(({ index }) => index.vectors.nearest(model, vector, count)),
      count,
    ),
  );
  const response = fused([byWords, ...byMeaning])
    .slice(0, limit)
    .flatMap(({ found: { base, index, id }, score }) => {
      const passage = index.passage(id);
      return passage ? { knowledge: base.name, ...passage, score: Number(score.toFixed(4)) } : [];
    });
  return { response, usage };
}

/** Brings each base up to date, and gives the best passages of them all. */
export async function searchKnowledge(query: Query, caller: Caller): Promise<Hit[]> {
  const text = query.text.trim().slice(0, MOST_QUERY_CHARACTERS).toWellFormed();
  if (text === "") return [];
  const bases = Array.from(new Set(query.knowledge), (name) => new Base(name, caller, query));
  for (;;) {
    for (const base of bases) await bringUpToDate(base);
    const hits = await caller.call<Hit[] | null, Hit[] | null>({
      ...(bases[0] as Base).callLimits,
      request: { knowledge: query.knowledge, query: text },
      details: () => ({ limit: query.limit, bases: bases.map(({ spec }) => spec) }),
      mock: bases.some(({ isMock }) => isMock),
      send: async (channel) =>
        bases.every(({ isIndexedHere }) => isIndexedHere)
          ? bestHits(bases, text, query.limit, channel)
          : { response: null },
      accept: (response) => response,
    });
    if (hits) return hits;
  }
}
