/**
 * Decides what runs next. It has no clock and no I/O, so feeding it a journal's outcomes rebuilds it exactly,
 * and nothing that it gives depends on the order in which parallel steps finish.
 */
import type { Node, Route } from "../../language/graph/graph.ts";
import { isLoop, type Plan, type Region, type Unit } from "../../language/graph/plan.ts";
import type { Workflow } from "../../language/graph/workflow.ts";
import { type Json, type JsonObject, toText } from "../../language/json.ts";
import { namedValues } from "../../language/steps/definition.ts";
import { GUARDED_INPUT, resultName } from "../../language/names.ts";
import { type Binding, type Scope, Scopes } from "./scope.ts";
import { namesLentBy } from "../../language/graph/tools.ts";
import { derived } from "../../language/remembered.ts";

/** What the keys of the visits that `on_error` starts begin with. */
export const ERROR_PHASE = "on_error:";

/** Holds the edits to names that no step of the list writes, and that so have no place of their own. */
export const EDITED_NAMES = "edited.names";

/** What one route, or the start, brought to a step. */
export interface Arrival {
  route?: Route;
  value: Json;
  scope: Scope;
  /** Set on a failure route: `{step, code, message}`. */
  error?: Json;
}

export interface Visit {
  /** The step's id and its loops' rounds, which no other visit of the run has. */
  key: string;
  node: Node;
  /** Counts from 1. */
  number: number;
  rounds: readonly number[];
  /** In file order. */
  arrivals: Arrival[];
  previous: Json;
  scope: Scope;
}

/** `signal` is the key of the route to take. */
export interface Outcome {
  signal: string;
  /** Absent where the step did not run, or failed. */
  result?: Json;
  passes?: Json;
  names?: Record<string, Json>;
  error?: Json;
}

export interface Progress {
  ready: Visit[];
  /** Steps that never ran and now cannot. */
  skipped: Node[];
}

export const scopesFor = derived((workflow: Workflow): Scopes => {
  const names = workflow.nodes.flatMap((node) => [
    resultName(node.id),
    ...node.step.names.map(({ name }) => name),
    ...namesLentBy(node),
  ]);
  return new Scopes(["error", GUARDED_INPUT, EDITED_NAMES, ...names]);
});

/** The routes that were taken to a visit, with the steps named as in events. */
export function routesTo({ arrivals }: Visit, qualifier: string): { step: string; signal: string }[] {
  return arrivals.flatMap(({ route }) =>
    route ? { step: qualifier + route.from.id, signal: route.signal } : [],
  );
}

function inFileOrder(arrivals: Iterable<Arrival>): Arrival[] {
  return [...arrivals].sort((one, other) => (one.route?.from.index ?? -1) - (other.route?.from.index ?? -1));
}

/** One value stays as it is; several become their text. */
function combine(arrivals: Arrival[]): Json {
  return arrivals.length > 1
    ? arrivals.map(({ value }) => toText(value)).join("\n\n")
    : (arrivals[0]?.value ?? null);
}

export interface Beginning {
  previous: Json;
  scope?: Scope;
  /** 0 for the run itself, 1 for `on_error`. */
  phase: number;
  /** Runs only this step and what leads to it. */
  until?: Node;
}

export class Scheduler {
  private readonly plan: Plan;
  private readonly scopes: Scopes;
  private readonly beginning: Beginning;
  private readonly wanted: Set<Node> | undefined;
  /** By source, so that a route taken again in a later round replaces its earlier arrival. */
  private readonly inboxes = new Map<Node, Map<Node | undefined, Arrival>>();
  private readonly visits = new Map<Node, number>();
  /** For each unit, how many of those before it have not settled in this round. */
  private readonly awaited = new Map<Unit, number>();
  private readonly regions = new Map<Region, { rounds: number[]; unsettled: number }>();
  private readonly ends = new Map<Node, Arrival>();
  private unblocked: Unit[] = [];
  private progress: Progress = { ready: [], skipped: [] };

  constructor(plan: Plan, scopes: Scopes, beginning: Beginning) {
    this.plan = plan;
    this.scopes = scopes;
    this.beginning = beginning;
    this.wanted = beginning.until && new Set([beginning.until]);
    for (const node of this.wanted ?? []) for (const { from } of node.incoming) this.wanted?.add(from);
  }

  start(): Progress {
    const { previous, scope } = this.beginning;
    for (const node of this.plan.start) this.deliver(node, { value: previous, scope });
    this.beginRound(this.plan.root, []);
    return this.advance();
  }

  finish(visit: Visit, outcome: Outcome): Progress {
    const { node } = visit;
    const route = node.routes.get(outcome.signal);
    if (route) {
      const { result, passes, error } = outcome;
      const passesResult = result !== undefined && !node.step.typed?.definition.passesPrevious;
      const value = passes !== undefined ? passes : passesResult ? result : visit.previous;
      const scope =
        result === undefined && error === undefined ? visit.scope : this.scopeAfter(visit, outcome);
      const arrival = { route, value, scope, error };
      for (const target of route.targets) this.deliver(target, arrival);
      if (route.ends && route.type !== "failure") this.ends.set(node, arrival);
    }
    this.settle(this.plan.unitOf(node));
    return this.advance();
  }

  /** What the steps that ended a path pass on. */
  get output(): Json {
    const all = inFileOrder(this.ends.values());
    const substantial = all.filter(({ route }) => !route?.from.step.typed?.definition.onlyChooses);
    return combine(substantial.length > 0 ? substantial : all.slice(0, 1));
  }

  /** What a step after this visit sees. */
  scopeAfter(
    { node, rounds, scope }: Visit,
    { result = null, names = {}, error }: Omit<Outcome, "signal">,
  ): Scope {
    const bind = (value: Json): Binding => ({ value, writer: node, rounds, phase: this.beginning.phase });
    if (error !== undefined) return this.scopes.with(scope, "error", bind(error));
    let after = this.scopes.with(scope, resultName(node.id), bind(result));
    for (const [name, value] of Object.entries(names)) after = this.scopes.with(after, name, bind(value));
    for (const [name, value] of namedValues(node.step.names, result))
      after = this.scopes.with(after, name, bind(value));
    return after;
  }

  /** Changes what a visit that has not finished sees, as if a step just before it had written the names. */
  edit(visit: Visit, { previous, ...names }: JsonObject): void {
    const { scopes } = this;
    const write = (name: string, value: Json): void => {
      const binding = { value, writer: visit.node, rounds: visit.rounds, phase: this.beginning.phase };
      visit.scope = scopes.with(visit.scope, name, binding);
    };
    if (previous !== undefined) visit.previous = previous;
    for (const [name, value] of Object.entries(names)) {
      if (scopes.names.includes(name)) write(name, value);
      else write(EDITED_NAMES, { ...(scopes.get(visit.scope, EDITED_NAMES) as JsonObject), [name]: value });
    }
  }

  /** The steps that could have led to this visit. Once a loop has gone round, only its own steps can. */
  sourcesOf({ node, rounds }: Visit): Node[] {
    const repeating = this.plan.loopsAround(node).find((loop) => (rounds[loop.depth - 1] ?? 1) > 1);
    const couldLead = (from: Node): boolean => {
      if (!this.plan.has(from) || (repeating && !this.plan.holds(repeating, from))) return false;
      return repeating?.head === node || !this.plan.leadsBack(from, node);
    };
    return [...new Set(node.incoming.map(({ from }) => from))].filter(couldLead);
  }

  private deliver(target: Node, arrival: Arrival): void {
    if (this.wanted && !this.wanted.has(target)) return;
    const inbox = this.inboxes.get(target) ?? new Map<Node | undefined, Arrival>();
    this.inboxes.set(target, inbox.set(arrival.route?.from, arrival));
  }

  private beginRound(region: Region, rounds: number[]): void {
    this.regions.set(region, { rounds, unsettled: region.units.length });
    for (const unit of region.units) {
      this.awaited.set(unit, unit.predecessors);
      if (unit.predecessors === 0) this.unblocked.push(unit);
    }
  }

  private advance(): Progress {
    // The list grows while it is read, as each skip unblocks what follows.
    for (const unit of this.unblocked) {
      const { content } = unit;
      const rounds = this.regions.get(unit.region)?.rounds ?? [];
      if (isLoop(content)) this.beginRound(content, [...rounds, 1]);
      else if (this.inboxes.has(content)) this.progress.ready.push(this.visitTo(content, rounds));
      else this.settle(unit);
    }
    const { progress } = this;
    this.unblocked = [];
    this.progress = { ready: [], skipped: [] };
    return progress;
  }

  private settle(unit: Unit): void {
    const { region, content } = unit;
    if (region === this.plan.root) {
      const nodes = isLoop(content) ? this.plan.order.slice(content.first, content.end) : [content];
      for (const node of nodes) if (!this.visits.has(node)) this.progress.skipped.push(node);
    }
    for (const next of unit.successors) {
      const awaited = (this.awaited.get(next) ?? 0) - 1;
      this.awaited.set(next, awaited);
      if (awaited === 0) this.unblocked.push(next);
    }
    const state = this.regions.get(region);
    if (!state || --state.unsettled > 0 || !region.head || !region.unit) return;
    if (this.inboxes.has(region.head))
      this.beginRound(region, state.rounds.with(-1, (state.rounds.at(-1) ?? 0) + 1));
    else this.settle(region.unit);
  }

  private visitTo(node: Node, rounds: number[]): Visit {
    const arrivals = inFileOrder(this.inboxes.get(node)?.values() ?? []);
    this.inboxes.delete(node);
    const number = (this.visits.get(node) ?? 0) + 1;
    this.visits.set(node, number);
    let scope: Scope;
    for (const arrival of arrivals) scope = this.scopes.merge(scope, arrival.scope, this.later);
    // A failed step has no value of its own. It hands on what it was given, unless another branch brings more.
    const succeeded = arrivals.filter(({ error }) => error === undefined);
    const previous = combine(succeeded.length > 0 ? succeeded : arrivals.slice(0, 1));
    const key = `${this.beginning.phase > 0 ? ERROR_PHASE : ""}${node.id}${rounds.length > 0 ? `@${rounds.join(".")}` : ""}`;
    return { key, node, number, rounds, arrivals, previous, scope };
  }

  /** By round, then by routes, then by file order. */
  private readonly later = (one: Binding, other: Binding): Binding => {
    if (one.phase !== other.phase || one.phase !== this.beginning.phase)
      return one.phase > other.phase ? one : other;
    const [{ region }] = this.plan.siblings(one.writer, other.writer);
    for (let depth = 0; depth < region.depth; depth++) {
      const difference = (one.rounds[depth] ?? 0) - (other.rounds[depth] ?? 0);
      if (difference !== 0) return difference > 0 ? one : other;
    }
    if (this.plan.precedes(one.writer, other.writer)) return other;
    return this.plan.precedes(other.writer, one.writer) || one.writer.index > other.writer.index
      ? one
      : other;
  };
}
