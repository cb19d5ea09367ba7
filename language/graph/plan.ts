import { LIMITS } from "../limits.ts";
import { components } from "./components.ts";
import { type Node, type Route, targetsOf } from "./graph.ts";

/** A step or a whole loop, as the region around it sees it. */
export interface Unit {
  region: Region;
  /** Its place in `region.units`. */
  rank: number;
  content: Node | Region;
  successors: Set<Unit>;
  predecessors: number;
}

/** The whole workflow, or one loop. Without the routes back to its head, its units form no cycle. */
export interface Region {
  /** Each comes before those that it leads to. */
  units: Unit[];
  /** A loop's head, and the loop as a unit of the region around it. */
  head?: Node;
  unit?: Unit;
  depth: number;
  /** Its steps are `Plan.order.slice(first, end)`. */
  first: number;
  end: number;
}

export function isLoop(content: Node | Region): content is Region {
  return "units" in content;
}

/** The steps that can be reached from a start, arranged into nested loops. */
export class Plan {
  readonly start: Node[];
  readonly root: Region = { units: [], depth: 0, first: 0, end: 0 };
  readonly loops: Region[] = [];
  /** Every route but a route back leads forward in this order. */
  readonly order: Node[] = [];
  /** Set, and the plan left unfinished, where loops nest past the limit. */
  tooDeepAt: Node | undefined;
  private readonly units: (Unit | undefined)[] = [];
  private readonly positions: (number | undefined)[] = [];
  private readonly reachable: Set<Node>;

  constructor(start: Node[]) {
    this.start = start;
    this.reachable = new Set(start);
    for (const node of this.reachable) for (const target of targetsOf(node)) this.reachable.add(target);
    this.fill(this.root, this.reachable);
    for (const node of this.order) {
      for (const target of targetsOf(node)) if (!this.leadsBack(node, target)) this.link(node, target);
    }
  }

  has(node: Node): boolean {
    return this.reachable.has(node);
  }

  unitOf(node: Node): Unit {
    return this.units[node.index] as Unit;
  }

  positionOf(node: Node): number {
    return this.positions[node.index] ?? -1;
  }

  holds(region: Region, node: Node): boolean {
    const position = this.positionOf(node);
    return position >= region.first && position < region.end;
  }

  /** The loops around a step, the innermost first. */
  loopsAround(node: Node): Region[] {
    const loops: Region[] = [];
    for (let { region } = this.unitOf(node); region.unit; region = region.unit.region) loops.push(region);
    return loops;
  }

  leadsBack(from: Node, to: Node): boolean {
    const region = this.units[to.index]?.region;
    return region?.head === to && this.holds(region, from);
  }

  /** The routes that lead to a step within a round. */
  routesInto(node: Node): Route[] {
    return node.incoming.filter(({ from }) => this.has(from) && !this.leadsBack(from, node));
  }

  /** The units that hold the two steps in the innermost region that holds both. */
  siblings(one: Node, other: Node): [Unit, Unit] {
    let [first, second] = [this.unitOf(one), this.unitOf(other)];
    while (first.region !== second.region) {
      if (first.region.depth >= second.region.depth) first = first.region.unit as Unit;
      else second = second.region.unit as Unit;
    }
    return [first, second];
  }

  /** Whether, within a round, `later` has to wait for `earlier`. */
  precedes(earlier: Node, later: Node): boolean {
    const [from, to] = this.siblings(earlier, later);
    if (from.rank >= to.rank) return false;
    const seen = new Set([from]);
    for (const unit of seen) {
      if (unit.successors.has(to)) return true;
      for (const next of unit.successors) if (next.rank < to.rank) seen.add(next);
    }
    return false;
  }

  private link(from: Node, to: Node): void {
    const [source, target] = this.siblings(from, to);
    if (source.successors.has(target)) return;
    source.successors.add(target);
    target.predecessors++;
  }

  private fill(region: Region, members: Set<Node>): void {
    const inside = (node: Node): Node[] =>
      targetsOf(node).filter((to) => to !== region.head && members.has(to));
    const inFileOrder = [...members].sort((one, other) => one.index - other.index);
    for (const component of components(inFileOrder, inside)) {
      const first = component[0] as Node;
      if (component.length === 1 && !inside(first).includes(first)) this.place(region, first);
      else if (region.depth < LIMITS.loopNesting) this.placeLoop(region, new Set(component));
      else {
        this.tooDeepAt = first;
        for (const node of component) this.place(region, node);
      }
    }
    region.end = this.order.length;
  }

  private addUnit(region: Region, content: Node | Region): Unit {
    const unit = { region, rank: region.units.length, content, successors: new Set<Unit>(), predecessors: 0 };
    region.units.push(unit);
    return unit;
  }

  private place(region: Region, node: Node): void {
    this.units[node.index] = this.addUnit(region, node);
    this.positions[node.index] = this.order.push(node) - 1;
  }

  private placeLoop(region: Region, members: Set<Node>): void {
    const isEntered = (node: Node): boolean =>
      node.incoming.some(({ from }) => this.has(from) && !members.has(from)) || this.start.includes(node);
    const head = [...members]
      .filter(isEntered)
      .reduce((one, other) => (other.index < one.index ? other : one));
    const loop: Region = { units: [], head, depth: region.depth + 1, first: this.order.length, end: 0 };
    loop.unit = this.addUnit(region, loop);
    this.loops.push(loop);
    this.fill(loop, members);
  }
}
