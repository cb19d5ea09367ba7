import { resultName } from "../names.ts";
import type { Node, Route } from "./graph.ts";
import type { Plan } from "./plan.ts";
import type { Workflow } from "./workflow.ts";

/** A set of names, one bit each. */
type Bits = bigint;
const NONE = 0n;
const ALL = -1n;

/** Stands among the names for "this step ran", however it ended. */
export function ranName(stepId: string): string {
  return `ran.${stepId}`;
}

export function namesWrittenOn({ from, type }: Route): string[] {
  const ran = ranName(from.id);
  if (type === "result") return [ran, resultName(from.id), ...from.step.names.map(({ name }) => name)];
  return type === "failure" ? [ran, "error"] : [ran];
}

/** Which names reach each step of one plan: on some run (`possible`), and on every run (`certain`). */
class PlanFlow {
  readonly possible = new Map<Node, Bits>();
  readonly certain = new Map<Node, Bits>();
  private readonly plan: Plan;
  private readonly writes: (route: Route) => Bits;
  /** The last step that every path to a step passes. Absent where that is the start itself. */
  private readonly dominators = new Map<Node, Node | undefined>();
  /** How many steps up to each position in the order start branches. */
  private readonly forks: number[] = [];

  constructor(plan: Plan, writes: (route: Route) => Bits, possibleAtStart: Bits, certainAtStart: Bits) {
    this.plan = plan;
    this.writes = writes;
    for (const node of plan.start) this.possible.set(node, possibleAtStart);
    while (this.spreadPossible());
    const starts = new Set(plan.start);
    for (const node of plan.order) {
      const isFork = [...node.routes.values()].some(({ targets }) => targets.length > 1);
      this.forks.push((this.forks.at(-1) ?? 0) + Number(isFork));
      this.certain.set(node, this.certainAt(node, starts.has(node)) | certainAtStart);
    }
  }

  /** Says whether a route back brought something new, which calls for another pass. */
  private spreadPossible(): boolean {
    let again = false;
    for (const node of this.plan.order) {
      for (const route of node.routes.values()) {
        const carried = (this.possible.get(node) ?? NONE) | this.writes(route);
        for (const target of route.targets) {
          const before = this.possible.get(target);
          const after = before === undefined ? carried : before | carried;
          this.possible.set(target, after);
          again ||= this.plan.leadsBack(node, target) && after !== before;
        }
      }
    }
    return again;
  }

  private routesInto(node: Node): Route[] {
    return node.incoming.filter(({ from }) => this.plan.has(from) && !this.plan.leadsBack(from, node));
  }

  private certainAt(node: Node, isStart: boolean): Bits {
    const routes = this.routesInto(node);
    let dominator = isStart ? undefined : routes[0]?.from;
    let certain = isStart ? NONE : ALL;
    for (const route of routes) {
      dominator = this.commonDominator(dominator, route.from);
      certain &= (this.certain.get(route.from) ?? NONE) | this.writes(route);
    }
    this.dominators.set(node, dominator);
    if (routes.length + Number(isStart) < 2) return certain;

    const forksBefore = dominator ? (this.forks[this.plan.positionOf(dominator) - 1] ?? 0) : 0;
    const hasForkBetween =
      (this.forks.at(-1) ?? 0) > forksBefore || (!dominator && this.plan.start.length > 1);
    return hasForkBetween ? certain | this.gainedBetween(dominator, node) : certain;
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
  private gainedBetween(dominator: Node | undefined, meeting: Node): Bits {
    const between = new Set([meeting]);
    for (const node of between) {
      if (node !== dominator) for (const { from } of this.routesInto(node)) between.add(from);
    }
    // What a step brings if the meeting is reached through it, and whether it is sure to be.
    const gains = new Map<Node, { names: Bits; isSure: boolean }>([[meeting, { names: NONE, isSure: true }]]);
    const gainOf = (targets: Node[]): { names: Bits; isSure: boolean } | undefined => {
      const reaching = targets.flatMap((target) => gains.get(target) ?? []);
      if (reaching.length === 0) return undefined;
      const sure = reaching.filter(({ isSure }) => isSure);
      const common = reaching.reduce((names, gain) => names & gain.names, ALL);
      return { names: sure.reduce((names, gain) => names | gain.names, common), isSure: sure.length > 0 };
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
        if (onward) gain.names &= onward.names | this.writes(route);
        const stays = loop && route.targets.some((target) => this.plan.holds(loop, target));
        gain.isSure &&= onward ? onward.isSure : Boolean(stays);
      }
      gains.set(node, gain);
    }
    return (dominator ? gains.get(dominator) : gainOf(this.plan.start))?.names ?? NONE;
  }
}

export type Visibility = "always" | "sometimes" | "never";

/** Answers for the names that it was made for, at any step that a run can reach. */
export class DataFlow {
  private readonly bits = new Map<string, Bits>();
  private readonly flows: PlanFlow[];

  constructor(workflow: Workflow, names: Iterable<string>) {
    for (const name of new Set(["error", ...names])) this.bits.set(name, 1n << BigInt(this.bits.size));
    const known = new Map<Route, Bits>();
    const writes = (route: Route): Bits => {
      let bits = known.get(route);
      if (bits === undefined) {
        bits = NONE;
        for (const name of namesWrittenOn(route)) bits |= this.bitOf(name);
        known.set(route, bits);
      }
      return bits;
    };
    const main = new PlanFlow(workflow.plan, writes, NONE, NONE);
    this.flows = [main];
    if (workflow.errorPlan) {
      const error = this.bitOf("error");
      const anywhere = [...main.possible.values()].reduce((all, bits) => all | bits, error);
      this.flows.push(new PlanFlow(workflow.errorPlan, writes, anywhere, error));
    }
  }

  private bitOf(name: string): Bits {
    return this.bits.get(name) ?? NONE;
  }

  /** Undefined at a step that cannot be reached. */
  visibility(name: string, node: Node): Visibility | undefined {
    const bit = this.bitOf(name);
    const flows = this.flows.filter((flow) => flow.certain.has(node));
    if (flows.length === 0) return undefined;
    if (flows.every((flow) => ((flow.certain.get(node) ?? NONE) & bit) !== NONE)) return "always";
    return flows.some((flow) => ((flow.possible.get(node) ?? NONE) & bit) !== NONE) ? "sometimes" : "never";
  }
}

/** For each step that can be reached without the name being written, the route by which it is first reached. */
export function routesWithout(plan: Plan, name: string): Map<Node, Route | undefined> {
  const reachedBy = new Map<Node, Route | undefined>(plan.start.map((node) => [node, undefined]));
  for (const node of reachedBy.keys()) {
    for (const route of node.routes.values()) {
      if (namesWrittenOn(route).includes(name)) continue;
      for (const target of route.targets) if (!reachedBy.has(target)) reachedBy.set(target, route);
    }
  }
  return reachedBy;
}
