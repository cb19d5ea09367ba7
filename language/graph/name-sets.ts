/**
 * A set of names, as a binary tree with bits at its leaves. A set is never changed, and shares all that it can with
 * those it was made from, so a set for each step of a workflow takes nearly linear time and memory.
 */
export type NameSet = number | readonly [NameSet, NameSet];

/** These two stand for a subtree of any height. */
export const NONE: NameSet = 0;
export const ALL: NameSet = -1;

/** So that a leaf is a small integer to V8. */
const LEAF_BITS = 30;

/** The union if `neutral` is NONE, and the intersection if it is ALL. */
function combine(one: NameSet, other: NameSet, neutral: NameSet): NameSet {
  if (one === other || other === neutral) return one;
  if (one === neutral) return other;
  if (typeof one === "number" && typeof other === "number")
    return neutral === NONE ? one | other : one & other;
  // Beside a subtree, a number that is not neutral decides the whole.
  if (typeof one === "number") return one;
  if (typeof other === "number") return other;
  const left = combine(one[0], other[0], neutral);
  const right = combine(one[1], other[1], neutral);
  if (left === one[0] && right === one[1]) return one;
  return left === other[0] && right === other[1] ? other : [left, right];
}

/** Gives `one` itself if `other` adds nothing to it. */
export function union(one: NameSet, other: NameSet): NameSet {
  return combine(one, other, NONE);
}

export function intersection(one: NameSet, other: NameSet): NameSet {
  return combine(one, other, ALL);
}

/** Makes and reads sets of some names. Any other name is in no set. */
export class NameSets {
  private readonly numbers = new Map<string, number>();
  private readonly height: number;

  constructor(names: Iterable<string>) {
    for (const name of names) if (!this.numbers.has(name)) this.numbers.set(name, this.numbers.size);
    this.height = 32 - Math.clz32(this.numbers.size / LEAF_BITS);
  }

  of(names: readonly string[]): NameSet {
    let all = NONE;
    for (const name of names) {
      const number = this.numbers.get(name);
      if (number === undefined) continue;
      let set: NameSet = 1 << (number % LEAF_BITS);
      for (let level = 0; level < this.height; level++)
        set = ((number / LEAF_BITS) >> level) & 1 ? [NONE, set] : [set, NONE];
      all = union(all, set);
    }
    return all;
  }

  has(set: NameSet, name: string): boolean {
    const number = this.numbers.get(name);
    if (number === undefined) return false;
    let part = set;
    for (let level = this.height - 1; typeof part !== "number"; level--)
      part = ((number / LEAF_BITS) >> level) & 1 ? part[1] : part[0];
    return (part & (1 << (number % LEAF_BITS))) !== 0;
  }
}
