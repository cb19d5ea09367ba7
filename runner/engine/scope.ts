import type { Node } from "../../language/graph/graph.ts";
import type { Json } from "../../language/json.ts";

/** A name's value, and the visit that wrote it. */
export interface Binding {
  value: Json;
  writer: Node;
  /** The round of each loop around the writer, the outermost first. */
  rounds: readonly number[];
  /** The plan that the writer ran in: a run's, or the one that `on_error` starts after it. */
  phase: number;
}

/** An immutable tree of bindings by slot. A write copies one path, and the branches of a run share the rest. */
export type Scope = readonly (Scope | Binding)[] | undefined;

const BITS = 4;
const MASK = (1 << BITS) - 1;

export class Scopes {
  private readonly slots = new Map<string, number>();
  private readonly topShift: number;

  constructor(names: Iterable<string>) {
    for (const name of names) if (!this.slots.has(name)) this.slots.set(name, this.slots.size);
    this.topShift = Math.floor(Math.log2(Math.max(this.slots.size, 1)) / BITS) * BITS;
  }

  get names(): string[] {
    return [...this.slots.keys()];
  }

  get(scope: Scope, name: string): Json | undefined {
    const slot = this.slots.get(name);
    if (slot === undefined) return undefined;
    let level = scope;
    for (let shift = this.topShift; shift > 0; shift -= BITS)
      level = level?.[(slot >> shift) & MASK] as Scope;
    return (level?.[slot & MASK] as Binding | undefined)?.value;
  }

  with(scope: Scope, name: string, binding: Binding, shift = this.topShift): Scope {
    const index = ((this.slots.get(name) as number) >> shift) & MASK;
    const copy = scope ? scope.slice() : [];
    copy[index] = shift === 0 ? binding : this.with(copy[index] as Scope, name, binding, shift - BITS);
    return copy;
  }

  /** Costs only as much as the two differ. */
  merge(
    one: Scope,
    other: Scope,
    later: (one: Binding, other: Binding) => Binding,
    shift = this.topShift,
  ): Scope {
    if (one === other || !one || !other) return one ?? other;
    const merged = one.slice();
    for (const [index, theirs] of other.entries()) {
      const ours = merged[index];
      if (ours === theirs || !theirs) continue;
      if (shift > 0) merged[index] = this.merge(ours as Scope, theirs as Scope, later, shift - BITS);
      else merged[index] = ours ? later(ours as Binding, theirs as Binding) : theirs;
    }
    return merged;
  }
}
