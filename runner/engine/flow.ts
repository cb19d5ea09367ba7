import type { Node } from "../../language/graph/graph.ts";
import type { Json } from "../../language/json.ts";
import type { Branch } from "../steps/executor.ts";
import { VisitNames } from "./names.ts";
import { failureRoute, isExhausted, perform, routeFor } from "./perform.ts";
import { type Ending, Phases, type Turn } from "./phases.ts";
import type { Frame, Run } from "./run.ts";
import { ERROR_PHASE, routesTo, type Visit } from "./scheduler.ts";
import { cancelVisits, type Finish, type OwnContext, runTask, type Task } from "./task.ts";
import { ChildAbort } from "../concurrency/abort.ts";

export interface FlowOptions {
  previous: Json;
  /** Aborted when the visit or the run around the flow is over. The flow then never ends. */
  signal: AbortSignal;
  contextFor(frame: Frame, task: Task, signal: AbortSignal): OwnContext;
  until?: Node;
  onSkip?(node: Node): void;
}

/** Runs one list of steps, starting each as the scheduler readies it. */
export class Flow {
  private readonly run: Run;
  private readonly frame: Frame;
  private readonly options: FlowOptions;
  private readonly phases: Phases;
  /** Reached but not begun, by key. */
  private readonly ready = new Map<string, Visit>();
  private underWay = 0;
  private abort: ChildAbort;
  private ending: Ending | undefined;
  private wake: (() => void) | undefined;

  constructor(run: Run, frame: Frame, options: FlowOptions) {
    this.run = run;
    this.frame = frame;
    this.options = options;
    this.abort = new ChildAbort(options.signal);
    this.phases = new Phases(frame.workflow, options.previous, options.until);
    this.take(this.phases.start());
    // Finished steps are fed to the scheduler in the journal's order, and none of them runs again.
    for (const event of run.journal.pastFinishes(frame.prefix)) {
      const visit = this.ready.get(event.key);
      if (!visit) continue;
      this.ready.delete(event.key);
      for (const names of run.journal.pastEdits(event.key)) this.phases.scheduler.edit(visit, names);
      this.take(this.phases.finish(visit, event));
    }
  }

  async toEnd(): Promise<Ending> {
    while (!this.ending) {
      // The map grows while it is read: a step that needs no waiting readies the next at once.
      for (const [key, visit] of this.ready) {
        const pause = this.run.activity.breathe();
        if (pause) await pause;
        if (this.options.signal.aborted) break;
        if (this.ready.delete(key)) this.begin(key, visit);
      }
      if (this.options.signal.aborted || (!this.ending && this.underWay > 0))
        await new Promise<void>((resolve) => (this.wake = resolve));
      else this.ending ??= this.phases.ending;
    }
    this.abort.release();
    return this.ending;
  }

  private begin(key: string, visit: Visit): void {
    const { run, frame } = this;
    const { signal } = this.abort;
    const { node } = visit;
    const task: Task = {
      key,
      id: node.id,
      kind: node.step.kind ?? "",
      node,
      from: routesTo(visit, frame.qualifier),
      names: new VisitNames(visit, this.phases.scopes, frame.outer),
      edit: (names) => this.phases.scheduler.edit(visit, names),
      number: frame.ordinal + visit.number,
      settings: node.step.typed?.data ?? {},
      branches: () => this.branchesOf(visit),
      work: (context) => (isExhausted(visit) ? { signal: "exhausted" } : perform(node, context, run)),
      routeOf: (chosen) => (isExhausted(visit) ? "exhausted" : routeFor(node, chosen)),
      failureRouteOf: (error) => failureRoute(node, error),
    };
    const finish = runTask(run, frame, task, this.options.contextFor(frame, task, signal), signal);
    if (!(finish instanceof Promise)) return this.take(this.phases.finish(visit, finish));
    this.underWay++;
    void finish.then((late: Finish) => {
      if (signal.aborted) return;
      this.underWay--;
      this.take(this.phases.finish(visit, late));
      this.wake?.();
    });
  }

  private branchesOf(visit: Visit): Branch[] {
    const arrivals = new Map(visit.arrivals.map((arrival) => [arrival.route?.from, arrival]));
    return this.phases.scheduler.sourcesOf(visit).map((source) => {
      const { value, error } = arrivals.get(source) ?? {};
      return { step: source.id, value, error };
    });
  }

  private take({ ready, skipped, cancels, ending }: Turn): void {
    const { prefix } = this.frame;
    if (cancels) {
      this.abort.abort();
      this.abort = new ChildAbort(this.options.signal);
      this.ready.clear();
      this.underWay = 0;
      // On resume, the steps of `on_error` may have begun already.
      cancelVisits(
        this.run,
        this.frame.parent,
        (key) => key.startsWith(prefix) && (ending !== undefined || !key.startsWith(prefix + ERROR_PHASE)),
      );
    }
    this.ending ??= ending;
    for (const visit of ready) this.ready.set(prefix + visit.key, visit);
    for (const node of skipped) this.options.onSkip?.(node);
  }
}
