/**
 * Finds the entries of a journal that still hold. Finished steps are fed to the scheduler of the current text,
 * all but those to run again, so what it readies without them cannot depend on them.
 */
import { compileWorkflow, type Workflow } from "../../language/graph/workflow.ts";
import type { RerunReason, RunEvent } from "../../protocol/events.ts";
import { usesTools } from "../../protocol/run-state.ts";
import { prefixOf } from "../engine/journal.ts";
import { failureRoute } from "../engine/perform.ts";
import { Phases, type Turn } from "../engine/phases.ts";
import { ERROR_PHASE, routesTo, type Visit } from "../engine/scheduler.ts";
import type { Fingerprints, Place } from "./fingerprints.ts";
import type { PastVisit } from "./past-visits.ts";

/** One list of steps, as the run had it and as it is now. */
interface Places {
  old: Place;
  now: Place;
}

export interface ReuseOptions {
  old: Fingerprints;
  now: Fingerprints;
  /** The visits to run again. */
  from: ReadonlySet<PastVisit>;
  /** Whether a step whose failure ended the run is run again too. */
  retries: boolean;
}

export class Reuse {
  readonly kept = new Set<RunEvent>();
  /** The steps that run again although nobody asked, with the reason. */
  readonly forced = new Map<string, RerunReason>();
  private readonly options: ReuseOptions;
  /** The visits to run again, and those that they are nested in. */
  private readonly opened = new Set<PastVisit>();
  private readonly order: Map<RunEvent | undefined, number>;

  constructor(journal: readonly RunEvent[], visits: PastVisit[], options: ReuseOptions) {
    this.options = options;
    this.order = new Map(journal.map((event, index) => [event, index]));
    for (const visit of options.from) this.opened.add(visit);
    for (const { parent } of this.opened) if (parent) this.opened.add(parent);
    const [old, now] = [options.old.root, options.now.root];
    const places = { old: { snapshot: old, qualifier: "" }, now: { snapshot: now, qualifier: "" } };
    const outermost = visits.filter(({ parent }) => !parent);
    this.flow(outermost, compileWorkflow(now.spec), places, false);
  }

  /** Says whether all of it is kept. With `isSurvived`, the step around it outlived a failure that had no route. */
  private flow(visits: PastVisit[], workflow: Workflow, places: Places, isSurvived: boolean): boolean {
    const prefix = prefixOf(visits[0]?.started.key ?? "");
    const phases = new Phases(workflow, null, undefined);
    const ready = new Map<string, Visit>();
    const take = (turn: Turn): void => {
      if (turn.cancels) ready.clear();
      for (const visit of turn.ready) ready.set(prefix + visit.key, visit);
    };
    const failureStands =
      isSurvived ||
      visits.some((past) => this.opened.has(past) && past.started.key.startsWith(prefix + ERROR_PHASE));
    const finishedAt = ({ finished }: PastVisit): number => this.order.get(finished) ?? this.order.size;

    take(phases.start());
    for (const past of visits.toSorted((one, other) => finishedAt(one) - finishedAt(other))) {
      const { started, finished } = past;
      const visit = ready.get(started.key);
      if (!visit) continue;
      const { error, signal } = finished ?? {};
      const isReachedAlike =
        JSON.stringify(routesTo(visit, places.now.qualifier)) === JSON.stringify(started.from);
      const isRoutedAlike = !error || failureRoute(visit.node, error) === signal;
      const isFatal = error !== undefined && signal === undefined && !failureStands;
      if (!isReachedAlike || !isRoutedAlike) this.force(past, "has changed");
      else if (this.visit(past, places, isFatal) && finished) {
        ready.delete(started.key);
        take(phases.finish(visit, finished));
      }
    }
    for (const { node } of ready.values())
      if (!this.options.old.nodeAt(places.old, node.id))
        this.forced.set(places.now.qualifier + node.id, "is new");
    return ready.size === 0;
  }

  /** Keeps what it can of a visit, and says whether that is all of it. */
  private visit(past: PastVisit, places: Places, isFatal: boolean): boolean {
    if (this.options.from.has(past)) return false;
    if (!this.isUnchanged(past, places, "own")) return this.force(past, "has changed");
    const isSame = this.isUnchanged(past, places, "whole");
    const isOpened = this.opened.has(past);
    if (past.finished && isSame && !isOpened && !isFatal) return this.keepWhole(past);
    const isAgent = usesTools(past.started);
    if (isFatal && this.options.retries && !isOpened && (isAgent || past.children.length === 0))
      return this.force(past, "failed");

    const isComplete = isAgent ? this.toolCalls(past, places) : this.flows(past, places, isSame);
    // A tool that has changed, but was never called, has changed nothing.
    return isAgent && isComplete && past.finished !== undefined && !isFatal && this.keepWhole(past);
  }

  /** The turns of an agent, up to the first tool call that has to be made again. */
  private toolCalls(agent: PastVisit, places: Places): boolean {
    const cut = agent.children.find((call) => !this.visit(call, places, false));
    const before = cut ? agent.events.slice(0, agent.events.indexOf(cut.started)) : agent.events;
    // A person approved one call, not a second one.
    const last = before.at(-1);
    const isApprovalOfCut = cut && !this.kept.has(cut.started) && last?.type === "approval.decided";
    this.keepOpen(agent, isApprovalOfCut ? before.slice(0, -1) : before);
    return !cut;
  }

  /** A Map's items stand apart, but each round of a Loop follows from the one before. */
  private flows(past: PastVisit, places: Places, isSame: boolean): boolean {
    this.keepOpen(past, past.events);
    for (const visits of Map.groupBy(past.children, ({ started }) => prefixOf(started.key)).values()) {
      const inner = this.inside(past, (visits[0] as PastVisit).started.step, places);
      const isSurvived = past.finished?.status === "completed";
      const isKept = inner && this.flow(visits, inner.workflow, inner.places, isSurvived);
      if (past.started.kind === "Loop" && !(isKept && isSame)) break;
    }
    return false;
  }

  private inside(
    { started }: PastVisit,
    firstStep: string,
    places: Places,
  ): { workflow: Workflow; places: Places } | undefined {
    const { options } = this;
    const id = started.step.slice(places.now.qualifier.length);
    const body = started.tool === undefined ? options.now.nodeAt(places.now, id)?.body : undefined;
    if (body) return { workflow: body, places };
    const name = firstStep.slice(0, firstStep.lastIndexOf("/"));
    const [old, now] = [options.old.callee(places.old, name), options.now.callee(places.now, name)];
    return old && now && { workflow: compileWorkflow(now.snapshot.spec), places: { old, now } };
  }

  private isUnchanged(past: PastVisit, places: Places, reach: "own" | "whole"): boolean {
    const { started, parent, children } = past;
    // A tool that is not a step is written in its agent. Only one that runs a workflow has more to it.
    if (started.tool !== undefined)
      return !parent || reach === "own" || children.length === 0 || this.isUnchanged(parent, places, reach);
    const [old, now] = (["old", "now"] as const).map((time) => {
      const node = this.options[time].nodeAt(places[time], started.step.slice(places[time].qualifier.length));
      return node && this.options[time][reach](node, places[time]);
    });
    return old === now;
  }

  private force(past: PastVisit, reason: RerunReason): false {
    if (!this.options.from.has(past)) this.forced.set(past.started.step, reason);
    return false;
  }

  private keepWhole({ events, children }: PastVisit): true {
    for (const event of events) this.kept.add(event);
    for (const child of children) this.keepWhole(child);
    return true;
  }

  /** As a crash would have left it: its executor starts over, and the journal answers what it has asked before. */
  private keepOpen({ started }: PastVisit, events: RunEvent[]): void {
    const decided = new Set(events.flatMap((event) => (event.type === "approval.decided" ? event.id : [])));
    for (const event of events) {
      if (event.type === "step.finished" || (event.type === "step.started" && event !== started)) continue;
      if (event.type !== "approval.requested" || decided.has(event.id)) this.kept.add(event);
    }
  }
}
