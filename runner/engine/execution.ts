import { setImmediate as yieldToEvents } from "node:timers/promises";
import type { Node } from "../../language/graph/graph.ts";
import { compileWorkflow, stepsOf, type Workflow } from "../../language/graph/workflow.ts";
import type { Snapshot } from "../../language/project/snapshot.ts";
import type { EventOf, Verdict } from "../../protocol/events.ts";
import type { Resources } from "../secrets/resources.ts";
import { Activity } from "./activity.ts";
import { Approvals } from "./approvals.ts";
import { Clock } from "./clock.ts";
import { type ControlRequest, Controls } from "./controls.ts";
import { inputError } from "./input.ts";
import type { Journal } from "./journal.ts";
import { RunLimits } from "./limits.ts";
import { OVER } from "./over.ts";
import { startingNames } from "./names.ts";
import type { Ending } from "./phases.ts";
import type { Run } from "./run.ts";
import { Shared } from "./shared.ts";
import { cancelVisits, located } from "./task.ts";
import { VisitContext } from "./visit-context.ts";
import { stallError } from "./stalling.ts";

/** What other processes have asked of a run. */
export interface Requests {
  cancel: boolean;
  decisions: (Verdict & { id: string })[];
  controls: ControlRequest[];
}

export interface ExecutionOptions
  extends Pick<Run, "attachments" | "data" | "debug" | "mockFor" | "recording"> {
  runId: string;
  snapshot: Snapshot;
  resources: Resources;
  /** It has the `run.started` entry already. */
  journal: Journal;
  /** Absent for a run that no other process can see. */
  readRequests?(): Promise<Requests>;
}

/** Takes one run as far as it can go in this process: to its end, or until only people can move it on. */
export class Execution {
  private readonly options: ExecutionOptions;
  private readonly workflow: Workflow;
  private readonly context: Run;
  private readonly abort = new AbortController();
  private ending: Ending | "suspended" | undefined;
  private isInterrupted = false;
  private wake: (() => void) | undefined;
  /** Counts the questions asked, the decisions taken in and the waits that ended. */
  private progress = 0;

  constructor(options: ExecutionOptions) {
    const { runId, snapshot, journal, mockFor } = options;
    const wake = (): void => {
      this.progress++;
      this.wake?.();
    };
    this.options = options;
    this.workflow = compileWorkflow(snapshot.spec);
    const limits = new RunLimits(this.workflow, journal);
    this.context = {
      id: runId,
      started: journal.state.started as EventOf<"run.started">,
      data: options.data,
      recording: options.recording,
      attachments: options.attachments,
      snapshot,
      journal,
      mockFor,
      approvals: new Approvals(journal, wake),
      controls: new Controls(journal),
      shared: new Shared(),
      activity: new Activity(wake),
      limits,
      clock: new Clock(limits.millisecondsLeft, journal),
      debug: options.debug,
      listen: () => this.listen(),
    };
  }

  /** The journal's state then says how far it came. */
  async run(): Promise<void> {
    const { journal, limits, shared, clock, debug } = this.context;
    clock.start(() => this.end({ status: "failed", output: null, error: limits.timeoutError }));
    debug?.signal.addEventListener("abort", () => this.cancel(), { signal: this.abort.signal });
    if (debug?.signal.aborted) this.cancel();
    try {
      this.begin();
      await this.untilStopped();
    } finally {
      clock.stop();
      this.abort.abort(OVER);
      await shared.close();
    }
    if (this.ending && this.ending !== "suspended") this.recordEnding(this.ending);
    else if (!this.isInterrupted && journal.state.pendingApprovals.length > 0)
      journal.record({ type: "run.waiting" });
    await journal.flush();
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
    this.end("suspended");
  }

  /** Suspends a run that may have more to do than wait, so that an open question does not hold up the rest. */
  interrupt(): void {
    this.isInterrupted = true;
    this.suspend();
  }

  async listen(): Promise<void> {
    const requests = await this.options.readRequests?.();
    if (!requests || this.abort.signal.aborted) return;
    if (requests.cancel) return this.cancel();
    this.context.controls.offer(requests.controls);
    for (const { id, ...verdict } of requests.decisions) {
      if (!this.context.approvals.decide(id, verdict)) continue;
      this.progress++;
      this.wake?.();
    }
  }

  private begin(): void {
    const { workflow, context: run } = this;
    const { input, until } = run.started;
    const error = inputError(workflow, input) ?? (run.started.teams && stallError(run.journal.past));
    if (error) this.end({ status: "failed", output: null, error });
    if (this.ending) return;
    const { snapshot, resources } = this.options;
    const frame = {
      snapshot,
      resources,
      workflow,
      outer: startingNames(run, input),
      prefix: "",
      qualifier: "",
      depth: 1,
      ordinal: 0,
    };
    const flow = VisitContext.flow(run, frame, {
      previous: input,
      signal: this.abort.signal,
      until: workflow.byId.get(until ?? ""),
      onSkip: (node) => (workflow.errorPlan?.has(node) ? undefined : this.recordSkip(node)),
    });
    flow.toEnd().then(
      (ending) => this.end(ending),
      (fault: Error) =>
        this.end({ status: "failed", output: null, error: { code: "node_error", message: fault.message } }),
    );
  }

  private async untilStopped(): Promise<void> {
    const { activity, approvals, clock, debug } = this.context;
    const woken = (): Promise<void> => new Promise((resolve) => (this.wake = resolve));
    const isBlocked = (): boolean => activity.isQuiet && approvals.count > 0;
    while (!this.ending) {
      const { progress } = this;
      if (!isBlocked()) {
        await woken();
        continue;
      }
      // A debugged run waits for its answers here, so that no process without the debugger takes it up.
      if (debug && this.options.readRequests) {
        await clock.standStill(woken());
        continue;
      }
      await this.listen();
      // Whatever can go on without waiting has done so after one turn of the event loop.
      await yieldToEvents();
      if (isBlocked() && progress === this.progress) return;
    }
  }

  private end(ending: Ending | "suspended"): void {
    this.ending ??= ending;
    this.abort.abort(OVER);
    this.wake?.();
  }

  private recordSkip({ id }: Node): void {
    const { journal } = this.context;
    if (!journal.visitedSteps.has(id) && !journal.state.skipped.has(id))
      journal.record({ type: "step.skipped", step: id });
  }

  private recordEnding({ status, output, error }: Ending): void {
    cancelVisits(this.context);
    for (const node of stepsOf(this.workflow))
      if (!node.step.typed?.definition.isRemark) this.recordSkip(node);
    this.context.journal.record({
      type: "run.finished",
      status,
      output,
      error: error && located(error, this.context, error.step ?? ""),
    });
  }
}
