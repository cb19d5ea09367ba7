import type { Decision, EventOf, Json, Question, RunError, RunEvent, Usage } from "./events.ts";

/** `interrupted`: its process ended before the run did, and `resume` continues it. */
export type RunStatus = "running" | "interrupted" | "waiting" | "completed" | "failed" | "cancelled";

/** Of a run or of a visit: it has more to do, now or once a person has answered. */
export function isLive(status: RunStatus): boolean {
  return status === "running" || status === "waiting";
}

export interface VisitState {
  key: string;
  step: string;
  kind: string;
  /** The key of the visit that this one is nested in. */
  parent?: string;
  /** For a tool that is not a step: the entry of its agent that offers it. */
  tool?: string;
  /** For a tool's call: its arguments. */
  args?: Json;
  /** How many visits it is nested in. */
  depth: number;
  status: "running" | "waiting" | "completed" | "failed";
  from: { step: string; signal: string }[];
  startedAt: number;
  input: string;
  /** The latest request sent. */
  request?: Json;
  attempts: number;
  /** The model's reply so far, while it streams. */
  streamed: string;
  /** What its calls had to say, such as a script's printed output. */
  log?: string;
  signal?: string;
  result?: Json;
  error?: RunError;
  durationMs?: number;
  /** A fork took it from the earlier run. */
  reused?: boolean;
  /** With that of the visits nested in it. */
  usage: Usage;
  mockModel: boolean;
}

export interface ApprovalState extends Question {
  id: string;
  /** The visit that asked. */
  key: string;
  step: string;
  decision?: Decision;
}

export function usesTools({ kind }: { kind: string }): boolean {
  return kind === "AutonomousAgent";
}

export function noUsage(): Usage {
  return { input_tokens: 0, output_tokens: 0, total_tokens: 0, cost: 0 };
}

export function addUsage(total: Usage, more: Usage): void {
  total.input_tokens += more.input_tokens;
  total.output_tokens += more.output_tokens;
  total.total_tokens += more.total_tokens;
  total.cost += more.cost;
}

/** A run as its events so far describe it. Each event costs constant time. */
export class RunState {
  started: EventOf<"run.started"> | undefined;
  status: RunStatus = "running";
  output: Json = null;
  error: RunError | undefined;
  /** By key, in the order that they started. */
  readonly visits = new Map<string, VisitState>();
  readonly skipped = new Set<string>();
  readonly approvals = new Map<string, ApprovalState>();
  /** The keys of the unfinished visits that can be paused, steered or aborted. */
  readonly liveAgents = new Set<string>();
  readonly usage: Usage = noUsage();
  mockModel = false;
  /** How long it has stood still under the debugger. */
  heldMs = 0;

  static of(events: Iterable<RunEvent>): RunState {
    const state = new RunState();
    for (const event of events) state.apply(event);
    return state;
  }

  get pendingApprovals(): ApprovalState[] {
    if (!isLive(this.status)) return [];
    return [...this.approvals.values()].filter(
      ({ key, decision }) => decision === undefined && this.visits.get(key)?.status === "waiting",
    );
  }

  get isPaused(): boolean {
    return this.pendingApprovals.some(({ kind }) => kind === "pause");
  }

  apply(event: RunEvent): void {
    switch (event.type) {
      case "run.started":
        this.started = event;
        return;
      case "run.resumed":
        this.status = "running";
        return;
      case "run.waiting":
        this.status = "waiting";
        return;
      case "run.held":
        this.heldMs += event.duration_ms;
        return;
      case "run.finished":
        this.status = event.status;
        this.output = event.output;
        this.error = event.error;
        return;
      case "step.skipped":
        this.skipped.add(event.step);
        return;
      case "step.started":
        this.skipped.delete(event.step);
        if (usesTools(event)) this.liveAgents.add(event.key);
        this.visits.set(event.key, {
          key: event.key,
          step: event.step,
          kind: event.kind,
          parent: event.parent,
          tool: event.tool,
          args: event.args,
          depth: (this.visits.get(event.parent ?? "")?.depth ?? -1) + 1,
          status: "running",
          from: event.from,
          startedAt: event.at,
          input: event.input,
          attempts: 0,
          streamed: "",
          usage: noUsage(),
          mockModel: false,
        });
        return;
      default: {
        const visit = this.visits.get(event.key);
        if (visit) this.applyToVisit(visit, event);
      }
    }
  }

  private applyToVisit(
    visit: VisitState,
    event: Exclude<Extract<RunEvent, { key: string }>, { type: "step.started" }>,
  ): void {
    switch (event.type) {
      case "call.started":
        visit.request = event.request;
        visit.attempts = event.attempt;
        visit.streamed = "";
        if (event.mock) this.mockModel = visit.mockModel = true;
        return;
      case "text.delta":
        visit.streamed += event.text;
        return;
      case "call.finished":
        if (event.note !== undefined) visit.log = visit.log ? `${visit.log}\n${event.note}` : event.note;
        if (!event.usage) return;
        for (let owner: VisitState | undefined = visit; owner; owner = this.visits.get(owner.parent ?? "")) {
          addUsage(owner.usage, event.usage);
        }
        addUsage(this.usage, event.usage);
        return;
      case "approval.requested": {
        visit.status = "waiting";
        const { type: _type, at: _at, ...approval } = event;
        this.approvals.set(event.id, approval);
        return;
      }
      case "agent.controlled":
      case "names.edited":
        return;
      case "approval.decided": {
        visit.status = "running";
        const approval = this.approvals.get(event.id);
        if (approval) approval.decision = event.decision;
        return;
      }
      case "step.finished":
        this.liveAgents.delete(event.key);
        visit.status = event.status;
        visit.signal = event.signal;
        visit.result = event.result;
        visit.error = event.error;
        visit.durationMs = event.duration_ms;
        visit.reused = event.reused;
    }
  }
}
