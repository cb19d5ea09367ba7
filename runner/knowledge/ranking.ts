/** The usual constant of reciprocal rank fusion. It keeps one first place from outweighing two good ones. */
const RANK_OFFSET = 60;

export type Hit = { knowledge: string; source: string; place: string; text: string; score: number };

export interface Candidate extends Omit<Hit, "score"> {
  /** The same for one passage in every ranking. */
  key: string;
  /** How many rankings it could be in, so that a base without a model is at no disadvantage. */
  rankings: number;
}

/** One order from several. A passage that is first wherever it could be scores 1. */
export function fused(rankings: Candidate[][]): Hit[] {
  const hits = new Map<string, Hit>();
  for (const ranking of rankings) {
    for (const [rank, { key, knowledge, source, place, text, rankings: chances }] of ranking.entries()) {
      const hit = hits.get(key) ?? { knowledge, source, place, text, score: 0 };
      hit.score += RANK_OFFSET / (RANK_OFFSET + rank) / chances;
      hits.set(key, hit);
    }
  }
  return [...hits.values()]
    .sort((one, other) => other.score - one.score)
    .map((hit) => ({ ...hit, score: Number(hit.score.toFixed(4)) }));
}

/** Numbered, so that a model can cite them. */
export function citedText(hits: Hit[]): string {
  return hits.map(({ source, place, text }, at) => `[${at + 1}] ${source}, ${place}\n${text}`).join("\n\n");
}
