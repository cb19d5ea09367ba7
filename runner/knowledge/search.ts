import { addUsage, noUsage } from "../../protocol/run-state.ts";
import { embed } from "../models/embed.ts";
import type { CallChannel } from "../steps/executor.ts";
import { Base, type Caller, type CallSettings, type Embedder, SHELVES } from "./base.ts";
import { type Candidate, fused, type Hit } from "./ranking.ts";
import type { Passage, PassageIndex } from "./passage-index.ts";
import { bringUpToDate } from "./update.ts";
import { rankTogether } from "./words.ts";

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

/** Bases that put a query to the same model in the same way share its vector, and their similarities compare. */
function spaceOf({ embedder }: Base): string {
  return embedder ? `${embedder.identity} ${embedder.queryPrefix}` : "";
}

function candidateOf({ base, key }: Opened, { id, ...passage }: Passage): Candidate {
  return { ...passage, key: `${key} ${id}`, knowledge: base.name, rankings: base.embedder ? 2 : 1 };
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

function byMeaning(all: Opened[], { identity }: Embedder, vector: number[], count: number): Candidate[] {
  return all
    .flatMap((opened) =>
      opened.index.vectors.nearest(identity, vector, count).map((near) => ({ ...near, opened })),
    )
    .sort((one, other) => other.similarity - one.similarity)
    .slice(0, count)
    .flatMap(({ id, opened }) => opened.index.passages([id]).map((passage) => candidateOf(opened, passage)));
}

/** Brings each base up to date, and gives the best passages of them all. */
export async function searchKnowledge(query: Query, caller: Caller): Promise<Hit[]> {
  const text = query.text.trim().slice(0, MOST_QUERY_CHARACTERS).toWellFormed();
  if (text === "") return [];
  const bases = Array.from(new Set(query.knowledge), (name) => new Base(name, caller, query));
  for (const base of bases) await bringUpToDate(base);
  const count = Math.max(query.limit, FEWEST_CANDIDATES);
  return caller.call({
    ...(bases[0] as Base).callLimits,
    request: { knowledge: query.knowledge, query: text },
    details: () => ({ limit: query.limit, bases: bases.map(({ spec }) => spec) }),
    mock: bases.some(({ isMock }) => isMock),
    async send(channel) {
      const all = await openAll(bases, channel);
      const matches = all.map((opened) =>
        opened.index.matching(text, count).map((passage) => candidateOf(opened, passage)),
      );
      const rankings = [rankTogether(matches, text)];
      const usage = noUsage();
      for (const alike of Map.groupBy(all, ({ base }) => spaceOf(base)).values()) {
        const embedder = alike[0]?.base.embedder;
        if (!embedder) continue;
        const embedded = await embed(embedder.endpoint, [embedder.queryPrefix + text], channel.signal);
        addUsage(usage, embedded.usage);
        rankings.push(byMeaning(alike, embedder, embedded.vectors[0] as number[], count));
      }
      return { response: fused(rankings).slice(0, query.limit), usage };
    },
    accept: (hits) => hits,
  });
}
