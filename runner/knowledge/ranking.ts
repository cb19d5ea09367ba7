/** The usual constant of reciprocal rank fusion. It keeps one first place from outweighing two good ones. */
const RANK_OFFSET = 60;

export type Hit = { knowledge: string; source: string; place: string; text: string; score: number };

export interface Candidate {
  /** The same for one passage in every ranking. */
  key: string;
  /** How many rankings it could be in, so that a base without a model is at no disadvantage. */
  rankings: number;
}

/** One order from several. A passage that is first wherever it could be scores 1. */
export function fused<Found extends Candidate>(rankings: Found[][]): { found: Found; score: number }[] {
  const scored = new Map<string, { found: Found; score: number }>();
  for (const ranking of rankings) {
    for (const [rank, found] of ranking.entries()) {
      const entry = scored.get(found.key) ?? { found, score: 0 };
      entry.score += RANK_OFFSET / (RANK_OFFSET + rank) / found.rankings;
      scored.set(found.key, entry);
    }
  }
  return [...scored.values()].sort((one, other) => other.score - one.score);
}

/** Numbered, so that a model can cite them. */
export function citedText(hits: Hit[]): string {
  return hits.map(({ source, place, text }, at) => `[${at + 1}] ${source}, ${place}\n${text}`).join("\n\n");
}
