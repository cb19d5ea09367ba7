import { resultName } from "../names.ts";
import { derived } from "../remembered.ts";
import type { Step } from "../steps/step.ts";
import type { Node, Route } from "./graph.ts";
import { ALL, intersection, type NameSet, type NameSets, NONE, union } from "./name-sets.ts";
import type { Plan, Region } from "./plan.ts";
import { canArriveWithout } from "./witness.ts";
import type { Workflow } from "./workflow.ts";
import { namesLentBy } from "./tools.ts";

/** Stands among the names for "this step ran", however it ended. */
export function ranName(stepId: string): string {
  return `ran.${stepId}`;
}

const namesByRouteType = derived(({ id, names }: Step): Record<Route["type"], string[]> => {
  const ran = ranName(id);
  return {
    result: [ran, resultName(id), ...names.map(({ name }) => name)],
    failure: [ran, "error"],
    exhausted: [ran],
  };
});

export function namesWrittenOn({ from, type }: Route): readonly string[] {
  return namesByRouteType(from.step)[type];
}

type Writing = Record<"writes" | "mayWrite", (route: Route) => NameSet>;

/** Which names reach each step of one plan: on some run (`possible`), and on every run (`certain`). */
class PlanFlow {
  readonly possible = new Map<Node, NameSet>();
  readonly certain = new Map<Node, NameSet>();
  readonly plan: Plan;
  private readonly writes: (route: Route) => NameSet;
  /** The last step that every path to a step passes. Absent where that is the start itself. */
  private readonly dominators = new Map<Node, Node | undefined>();
  /** How many steps up to each position in the order start branches. */
  private readonly forks: number[] = [];
  private readonly writtenInLoops = new Map<Region, NameSet>();
  /** Branches that keep crossing would cost quadratic time. Past this bound, no name is doubted where they meet. */
  private stepsLeftToWeigh: number;

  /** `mayWrite` adds to `writes` what an agent's tools write, if they are called. */
  constructor(plan: Plan, { writes, mayWrite }: Writing, possibleAtStart: NameSet, certainAtStart: NameSet) {
    this.plan = plan;
    this.writes = writes;
    this.stepsLeftToWeigh = 10_000 + 10 * plan.order.length;
    for (const node of plan.start) this.possible.set(node, possibleAtStart);
    while (this.spreadPossible(mayWrite));
    const starts = new Set(plan.start);
    for (const node of plan.order) {
      const isFork = [...node.routes.values()].some(({ targets }) => targets.length > 1);
      this.forks.push((this.forks.at(-1) ?? 0) + Number(isFork));
      this.certain.set(node, union(this.certainAt(node, starts.has(node)), certainAtStart));
    }
  }

  /** Says whether a route back brought something new, which calls for another pass. */
  private spreadPossible(mayWrite: Writing["mayWrite"]): boolean {
    let again = false;
    for (const node of this.plan.order) {
      for (const route of node.routes.values()) {
        const carried = union(this.possible.get(node) ?? NONE, mayWrite(route));
        for (const target of route.targets) {
          const before = this.possible.get(target);
          const after = before === undefined ? carried : union(before, carried);
          this.possible.set(target, after);
          again ||= this.plan.leadsBack(node, target) && after !== before;
        }
      }
    }
    return again;
  }

  /**
   * A step is exhausted only after its loop has gone round. What a round may write is taken as written:
   * that can miss a warning, but never gives a false one.
   */
  private brings(route: Route): NameSet {
    const loop = route.type === "exhausted" ? this.plan.loopsAround(route.from).at(-1) : undefined;
    if (!loop) return this.writes(route);
    const written = this.writtenInLoops.get(loop) ?? this.writtenBeforeRepeat(loop);
    this.writtenInLoops.set(loop, written);
    return union(this.writes(route), written);
  }

  private writtenBeforeRepeat(loop: Region): NameSet {
    const { plan } = this;
    const nodes = plan.order.slice(loop.first, loop.end);
    const isEntered = (node: Node): boolean =>
      plan.start.includes(node) || plan.routesInto(node).some(({ from }) => !plan.holds(loop, from));
    // With several ways in, it may be that only some of them lead to a second visit.
    if (nodes.filter(isEntered).length > 1) return this.possible.get(loop.head as Node) ?? NONE;
    return nodes
      .flatMap((node) => [...node.routes.values()])
      .filter(({ targets }) => targets.some((target) => plan.holds(loop, target)))
      .reduce((names, staying) => union(names, this.writes(staying)), NONE);
  }

  private certainAt(node: Node, isStart: boolean): NameSet {
    // The latest first, so that many routes to one handler climb the dominators once.
    const routes = this.plan
      .routesInto(node)
      .sort((one, other) => this.plan.positionOf(other.from) - this.plan.positionOf(one.from));
    let dominator = isStart ? undefined : routes[0]?.from;
    let certain = isStart ? NONE : ALL;
    for (const route of routes) {
      dominator = this.commonDominator(dominator, route.from);
      certain = intersection(certain, union(this.certain.get(route.from) ?? NONE, this.brings(route)));
    }
    this.dominators.set(node, dominator);
    if (routes.length + Number(isStart) < 2) return certain;

    const forksBefore = dominator ? (this.forks[this.plan.positionOf(dominator) - 1] ?? 0) : 0;
    const hasForkBetween =
      (this.forks.at(-1) ?? 0) > forksBefore || (!dominator && this.plan.start.length > 1);
    return hasForkBetween ? union(certain, this.gainedBetween(dominator, node)) : certain;
  }

  /** `certain` can fall short where parallel branches cross, so a doubt is confirmed before it is reported. */
  canLack(isIn: (names: NameSet) => boolean, reader: Node): boolean {
    if (isIn(this.certain.get(reader) ?? ALL)) return false;
    if (this.forks.at(-1) === 0 && this.plan.start.length === 1) return true;
    let entry = this.dominators.get(reader);
    while (entry && isIn(this.possible.get(entry) ?? NONE)) entry = this.dominators.get(entry);
    const writes = (route: Route): boolean => isIn(this.brings(route));
    return canArriveWithout({ plan: this.plan, entries: entry ? [entry] : this.plan.start, reader, writes });
  }

  private commonDominator(one: Node | undefined, other: Node | undefined): Node | undefined {
    let [first, second] = [one, other];
    while (first && second && first !== second) {
      if (this.plan.positionOf(first) > this.plan.positionOf(second)) first = this.dominators.get(first);
      else second = this.dominators.get(second);
    }
    return first && second;
  }

  /** Where branches meet, each brings its names, but only a branch that is sure to arrive can be counted on. */
  private gainedBetween(dominator: Node | undefined, meeting: Node): NameSet {
    if (this.stepsLeftToWeigh < 0) return this.possible.get(meeting) ?? NONE;
    const between = new Set([meeting]);
    for (const node of between) {
      if (node !== dominator) for (const { from } of this.plan.routesInto(node)) between.add(from);
    }
    this.stepsLeftToWeigh -= between.size;
    // What a step brings if the meeting is reached through it, and whether it is sure to be.
    const gains = new Map<Node, { names: NameSet; isSure: boolean }>([
      [meeting, { names: NONE, isSure: true }],
    ]);
    const gainOf = (targets: Node[]): { names: NameSet; isSure: boolean } | undefined => {
      const reaching = targets.flatMap((target) => gains.get(target) ?? []);
      if (reaching.length === 0) return undefined;
      const sure = reaching.filter(({ isSure }) => isSure);
      const common = reaching.reduce((names, gain) => intersection(names, gain.names), ALL);
      return {
        names: sure.reduce((names, gain) => union(names, gain.names), common),
        isSure: sure.length > 0,
      };
    };

    between.delete(meeting);
    for (const node of [...between].sort(
      (one, other) => this.plan.positionOf(other) - this.plan.positionOf(one),
    )) {
      const gain = { names: ALL, isSure: true };
      // A loop that the meeting is outside of goes round until it is left, so staying in it loses nothing.
      const loop = this.plan.loopsAround(node).findLast((region) => !this.plan.holds(region, meeting));
      for (const route of node.routes.values()) {
        const onward = gainOf(route.targets);
        if (onward) gain.names = intersection(gain.names, union(onward.names, this.brings(route)));
        const stays = loop && route.targets.some((target) => this.plan.holds(loop, target));
        gain.isSure &&= onward ? onward.isSure : Boolean(stays);
      }
      gains.set(node, gain);
    }
    return (dominator ? gains.get(dominator) : gainOf(this.plan.start))?.names ?? NONE;
  }
}

export type Visibility = "always" | "sometimes" | "never";

/** Answers for the names of its sets, at any step that a run can reach. */
export class DataFlow {
  private readonly sets: NameSets;
  private readonly flows: PlanFlow[];

  constructor(workflow: Workflow, sets: NameSets) {
    this.sets = sets;
    // Each route is asked about in several passes.
    const known = new Map<Route, NameSet>();
    const writes = (route: Route): NameSet => {
      let names = known.get(route);
      if (names === undefined) known.set(route, (names = sets.of(namesWrittenOn(route))));
      return names;
    };
    const mayWrite = (route: Route): NameSet =>
      route.type === "result" ? union(writes(route), sets.of(namesLentBy(route.from))) : writes(route);
    this.flows = [new PlanFlow(workflow.plan, { writes, mayWrite }, NONE, NONE)];
    if (workflow.errorPlan) {
      const error = sets.of(["error"]);
      const routes = workflow.plan.order.flatMap((node) => [...node.routes.values()]);
      const anywhere = routes.reduce((all, route) => union(all, mayWrite(route)), error);
      this.flows.push(new PlanFlow(workflow.errorPlan, { writes, mayWrite }, anywhere, error));
    }
  }

  /** The plan in which a run is known to reach the step without the name. This walks the graph. */
  planLacking(name: string, node: Node): Plan | undefined {
    return this.flows.find((flow) => flow.canLack((names) => this.sets.has(names, name), node))?.plan;
  }

  /** Undefined at a step that cannot be reached. */
  visibility(name: string, node: Node): Visibility | undefined {
    const flows = this.flows.filter((flow) => flow.certain.has(node));
    if (flows.length === 0) return undefined;
    if (flows.every((flow) => this.sets.has(flow.certain.get(node) ?? NONE, name))) return "always";
    return flows.some((flow) => this.sets.has(flow.possible.get(node) ?? NONE, name)) ? "sometimes" : "never";
  }
}
