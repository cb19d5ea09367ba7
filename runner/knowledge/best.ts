export interface Scored {
  id: number;
  score: number;
}

/** The highest of the positive scores that it is offered. Of equal ones, the first offered leads. */
export class Best {
  readonly found: Scored[] = [];
  /** Only a score above this is worth offering. */
  least = 0;
  private readonly limit: number;

  constructor(limit: number) {
    this.limit = limit;
  }

  offer(id: number, score: number): void {
    const { found, limit } = this;
    found.splice(found.findLastIndex((other) => other.score >= score) + 1, 0, { id, score });
    if (found.length > limit) found.pop();
    this.least = found[limit - 1]?.score ?? 0;
  }
}
