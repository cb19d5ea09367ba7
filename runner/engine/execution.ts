import { setImmediate as yieldToEvents } from "node:timers/promises";
import type { Mock } from "../../language/documents/tests.ts";
import type { Node } from "../../language/graph/graph.ts";
import { compileWorkflow, type Workflow } from "../../language/graph/workflow.ts";
import { toText } from "../../language/json.ts";
import type { Snapshot } from "../../language/project/snapshot.ts";
import { isWrite } from "../../language/steps/step.ts";
import type { EventOf, RunError } from "../../protocol/events.ts";
import { detailOf } from "../failure.ts";
import type { Resources } from "../secrets/resources.ts";
import type { StepOutput, Verdict } from "../steps/executor.ts";
import { Approvals } from "./approvals.ts";
import { inputError } from "./input.ts";
import type { Journal } from "./journal.ts";
import { RunLimits } from "./limits.ts";
import { failureRoute, isExhausted, perform, routeFor } from "./perform.ts";
import { type Ending, type Finish, Phases, type Turn } from "./phases.ts";
import type { Visit } from "./scheduler.ts";
import { type RunContext, VisitContext } from "./visit-context.ts";
import { Shared } from "./shared.ts";

/** Steps that never wait would otherwise keep Stop, timers and other runs from being heard. */
const BUSY_MILLISECONDS = 10;
const INPUT_EXCERPT = 1000;

export interface ExecutionOptions {
  runId: string;
  snapshot: Snapshot;
  resources: Resources;
  /** It has the `run.started` entry already. */
  journal: Journal;
  mockFor?(step: string, visit: number): Mock | undefined;
  /** Called when only people can move the run on, to bring in the decisions made so far. */
  beforePause?(): Promise<void>;
}

/** Takes one run as far as it can go in this process: to its end, or until only people can move it on. */
export class Execution {
  private readonly options: ExecutionOptions;
  private readonly journal: Journal;
  private readonly started: EventOf<"run.started">;
  private readonly workflow: Workflow;
  private readonly phases: Phases;
  private readonly limits: RunLimits;
  private readonly context: RunContext;
  /** Reached but not begun, by key. */
  private readonly ready = new Map<string, Visit>();
  private readonly underWay = new Map<string, Visit>();
  private readonly visited = new Set<Node>();
  private abort = new AbortController();
  private ending: Ending | "suspended" | undefined;
  private wake: (() => void) | undefined;

  constructor(options: ExecutionOptions) {
    const { runId, snapshot, resources, journal } = options;
    this.options = options;
    this.journal = journal;
    this.started = journal.state.started as EventOf<"run.started">;
    const { input, user, session, history, until, at } = this.started;
    this.workflow = compileWorkflow(snapshot.spec);
    this.phases = new Phases(this.workflow, input, this.workflow.byId.get(until ?? ""));
    this.limits = new RunLimits(this.workflow, journal.state);
    this.context = {
      runId,
      resources,
      journal,
      workflow: this.workflow,
      scopes: this.phases.scopes,
      constants: {
        input,
        history,
        user: { id: user },
        run: { id: runId, session, started_at: new Date(at).toISOString() },
      },
      approvals: new Approvals(journal, () => this.wake?.()),
      shared: new Shared(),
      checkBudget: () => this.limits.checkSpending(),
    };
    this.replay();
  }

  /** The journal's state then says how far it came. */
  async run(): Promise<void> {
    const timeOut = (): void => this.end({ status: "failed", output: null, error: this.limits.timeoutError });
    const timer = setTimeout(timeOut, this.limits.millisecondsLeft(this.journal.past));
    try {
      await this.work();
    } finally {
      clearTimeout(timer);
      this.abort.abort();
      await this.context.shared.close();
    }
    if (this.ending && this.ending !== "suspended") this.recordEnding(this.ending);
    else if (this.journal.state.pendingApprovals.length > 0) this.journal.record({ type: "run.waiting" });
    await this.journal.flush();
  }

  cancel(): void {
    this.end({
      status: "cancelled",
      output: null,
      error: { code: "cancelled", message: "The run was cancelled." },
    });
  }

  /** Lets go of the run without ending it, so that another process can take it up. */
  suspend(): void {
    this.ending ??= "suspended";
    this.abort.abort();
    this.wake?.();
  }

  decide(approvalId: string, verdict: Verdict): void {
    if (!this.ending) this.context.approvals.decide(approvalId, verdict);
  }

  /** Finished steps are fed to the scheduler in the journal's order, and none of them runs again. */
  private replay(): void {
    const error = inputError(this.workflow, this.started.input);
    if (error) return this.end({ status: "failed", output: null, error });
    this.take(this.phases.start());
    for (const event of this.journal.past) {
      if (event.type === "step.started") this.visited.add(this.workflow.byId.get(event.step) as Node);
      const visit = event.type === "step.finished" ? this.ready.get(event.key) : undefined;
      if (!visit) continue;
      this.ready.delete(visit.key);
      this.take(this.phases.finish(visit, event as Finish));
    }
  }

  private async work(): Promise<void> {
    const isBlocked = (): boolean =>
      !this.ending && this.ready.size === 0 && this.underWay.size === this.context.approvals.count;
    let busySince = performance.now();
    while (!this.ending) {
      // The map grows while it is read: a step that needs no waiting readies the next at once.
      for (const visit of this.ready.values()) {
        this.begin(visit);
        if (performance.now() - busySince < BUSY_MILLISECONDS) continue;
        await yieldToEvents();
        busySince = performance.now();
        if (this.ending) return;
      }
      if (!isBlocked()) {
        if (!this.ending) await new Promise<void>((resolve) => (this.wake = resolve));
      } else if (this.underWay.size === 0) this.end(this.phases.ending);
      else {
        await this.options.beforePause?.();
        if (isBlocked()) return;
      }
    }
  }

  private begin(visit: Visit): void {
    const { key, node } = visit;
    const { journal } = this;
    this.ready.delete(key);
    if (!journal.state.visits.has(key)) {
      const error = this.limits.stepsError;
      if (error) return this.end({ status: "failed", output: null, error: { ...error, step: node.id } });
      const from = visit.arrivals.flatMap(({ route }) =>
        route ? { step: route.from.id, signal: route.signal } : [],
      );
      const input = journal.masker.excerpt(toText(visit.previous), INPUT_EXCERPT);
      journal.record({ type: "step.started", key, step: node.id, kind: node.step.kind ?? "", from, input });
    }
    this.visited.add(node);
    this.underWay.set(key, visit);
    if (isExhausted(visit)) return this.finish(visit, { signal: "exhausted" });

    const mock = this.options.mockFor?.(node.id, visit.number);
    const fail = (thrown: unknown): void => {
      const { code, message, file, line } = detailOf(thrown);
      const error = this.located({ code, message, step: node.id, file, line });
      this.finish(visit, { signal: failureRoute(node, code), error }, mock);
    };
    const succeed = ({ result, signal }: StepOutput): void =>
      this.finish(visit, { signal: routeFor(node, signal), result }, mock);
    try {
      const context = new VisitContext(this.context, visit, this.phases.scheduler, this.abort.signal);
      const output = perform(node, context, mock, this.started.allow_side_effects);
      if (output instanceof Promise) void output.then(succeed).catch(fail);
      else succeed(output);
    } catch (thrown) {
      fail(thrown);
    }
  }

  private finish(visit: Visit, finish: Finish, mock?: Mock): void {
    if (this.ending || !this.underWay.delete(visit.key)) return;
    this.recordFinish(visit, finish, mock);
    this.take(this.phases.finish(visit, finish));
    this.wake?.();
  }

  private recordFinish({ key, node }: Visit, finish: Finish, mock?: Mock): void {
    const duration_ms = Date.now() - (this.journal.state.visits.get(key)?.startedAt ?? 0);
    const status = finish.error ? "failed" : "completed";
    this.journal.record({
      type: "step.finished",
      key,
      step: node.id,
      status,
      ...finish,
      duration_ms,
      ...(mock && { mocked: true }),
    });
  }

  private take({ ready, skipped, cancels, ending }: Turn): void {
    if (ending) return this.end(ending);
    if (cancels) this.cancelSteps();
    for (const visit of ready) this.ready.set(visit.key, visit);
    for (const node of skipped) if (!this.workflow.errorPlan?.has(node)) this.recordSkip(node);
  }

  private recordSkip(node: Node): void {
    if (!this.visited.has(node) && !this.journal.state.skipped.has(node.id))
      this.journal.record({ type: "step.skipped", step: node.id });
  }

  private end(ending: Ending): void {
    if (this.ending) return;
    this.ending = ending;
    this.cancelSteps();
    this.wake?.();
  }

  private cancelSteps(): void {
    this.abort.abort();
    this.abort = new AbortController();
    this.context.approvals.withdrawAll();
    // After a resume, a step that an earlier process began is still among the ready ones.
    for (const visit of [...this.underWay.values(), ...this.ready.values()]) {
      const { status, attempts = 0 } = this.journal.state.visits.get(visit.key) ?? {};
      if (status !== "running" && status !== "waiting") continue;
      const warning = attempts > 0 && isWrite(visit.node.step) ? " Its change may have been made." : "";
      this.recordFinish(visit, {
        error: this.located({
          code: "cancelled",
          message: `The step was cancelled.${warning}`,
          step: visit.node.id,
        }),
      });
    }
    this.underWay.clear();
    this.ready.clear();
  }

  private located(error: RunError): RunError {
    const { file, stepLines } = this.options.snapshot;
    const line = stepLines[this.workflow.byId.get(error.step ?? "")?.index ?? -1];
    return error.file !== undefined || line === undefined ? error : { ...error, file, line };
  }

  private recordEnding({ status, output, error }: Ending): void {
    for (const node of this.workflow.nodes) this.recordSkip(node);
    this.journal.record({
      type: "run.finished",
      status,
      output,
      ...(error && { error: this.located(error) }),
    });
  }
}
