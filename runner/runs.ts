import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../language/problems.ts";
import { type Snapshot, stepsIn, workflowIn } from "../language/project/snapshot.ts";
import type { ControlAction, Decision, Json, RunEvent, Turn } from "../protocol/events.ts";
import type { RunResult, RunSummary } from "../protocol/results.ts";
import { isLive, RunState } from "../protocol/run-state.ts";
import { type RunOptions, recordStart } from "./engine/begin.ts";
import type { Journal } from "./engine/journal.ts";
import { resultOf } from "./engine/result.ts";
import type { Debugger } from "./engine/run.ts";
import { type Host, openFile, snapshotOf } from "./host.ts";
import { Masker } from "./secrets/mask.ts";
import { conversationOf } from "./store/batch.ts";
import type { Lease } from "./store/lease.ts";
import { openSqlite } from "./store/sqlite.ts";
import type { StoredApproval } from "./store/requests.ts";
import { Store } from "./store/store.ts";
import { admitted, closedError, notAnApproval } from "./engine/decisions.ts";
import { turnsWanted } from "./engine/memory.ts";
import { LiveRuns, type RunListener } from "./live-runs.ts";

/** How often it asks whether another process has let go of a run. */
const POLL_MILLISECONDS = 50;

export interface ForkOptions {
  /** Steps' ids, or visits' keys. */
  from: string[];
  /** It is never taken over from the earlier run. */
  allowSideEffects?: boolean;
  /** An editor's text of unsaved files, by path. */
  unsaved?: Record<string, string>;
  /** For a run that is in another store, such as a service's. */
  past?: { journal: RunEvent[]; snapshot: Snapshot };
}

export interface StartOptions extends RunOptions {
  debug?: Debugger;
  /** Starting fails, before any step, if a run has this id already. */
  runId?: string;
  /** The conversation so far, from a client that keeps it itself. */
  history?: Turn[];
  /** From here on, the run outlives this process. */
  onStored?: () => void;
  /** For a run that is handed over: its caller's JWT, encrypted. */
  sealedToken?: string;
}

export function newRunId(): string {
  return randomBytes(6).toString("hex");
}

/** What can be done with a project's runs. */
export class Runs {
  readonly root: string;
  readonly store: Store;
  private readonly host: Host;
  private readonly live: LiveRuns;

  constructor(root: string, store: Store, host: Host, listener?: RunListener) {
    this.root = root;
    this.store = store;
    this.host = host;
    this.live = new LiveRuns(root, store, host, listener);
  }

  static async open(root: string, host: Host, listener?: RunListener): Promise<Runs> {
    return new Runs(root, await Store.open(await openSqlite(root)), host, listener);
  }

  async start(snapshot: Snapshot, options: StartOptions): Promise<RunResult> {
    const { runId = newRunId(), history } = options;
    const { user } = options.caller ?? this.host;
    const session = options.session ?? runId;
    const memory = new Map<string, Turn[]>();
    for (const [key, turns] of options.session === undefined && !history ? [] : turnsWanted(snapshot)) {
      memory.set(
        key,
        history?.slice(-turns) ??
          (await this.store.turns(conversationOf({ workflow: snapshot.name, user, session }, key), turns)),
      );
    }
    const begin = (journal: Journal): void =>
      recordStart(journal, snapshot, { ...options, user, session, memory: Object.fromEntries(memory) });
    const stretch = { ...options, runId, snapshot, begin };
    if (!this.host.handOver) return this.live.execute(stretch);
    await this.live.leave(stretch, options.sealedToken);
    options.onStored?.();
    return this.advance(runId);
  }

  /** Starts a run that has another's input, memory and earlier steps, and the project's current text. */
  async fork(
    pastId: string,
    { from, allowSideEffects, unsaved, past: given }: ForkOptions,
  ): Promise<RunResult> {
    const { store, root, host } = this;
    await this.live.flush();
    const journal = given?.journal ?? (await store.events(pastId, "exact"));
    const [started] = journal;
    if (started?.type !== "run.started") throw this.unknown("run", pastId);
    const { project, file } = await openFile(join(root, started.file), root, host, unsaved);
    const snapshot = await snapshotOf(workflowIn(file, project, started.workflow), project);
    const past = { runId: pastId, journal, snapshot: given?.snapshot ?? (await store.snapshot(pastId)) };
    const runId = newRunId();
    const { origin: fork, events } = (await import("./fork/plan.ts")).planFork(past, from, snapshot, runId);
    const attachments = await store.attachments(pastId);
    const { input, session, memory } = started;
    const options = { input, session, memory, attachments, allowSideEffects, fork, user: host.user };
    const begin = (own: Journal): void => {
      recordStart(own, snapshot, options);
      for (const event of events) own.inherit(event);
    };
    return this.live.execute({ runId, snapshot, attachments, begin, forkOf: pastId });
  }

  /** Continues a run that was interrupted, and lets any of its agents that is paused go on. */
  async resume(runId: string, by = this.host.user): Promise<RunResult> {
    await this.store.requests.withdrawPauses(runId);
    await this.answerPauses(runId, "approved", "", by);
    return this.advance(runId);
  }

  /** Waits for a process that is working on the run, and then goes on from where that one left it. */
  async advance(runId: string): Promise<RunResult> {
    if (!this.host.handOver) return this.advanceHere(runId);
    await this.host.handOver(runId);
    return this.result(runId);
  }

  private async advanceHere(runId: string): Promise<RunResult> {
    let claim = await this.store.claim(runId);
    for (; claim === "held" && !this.live.isSuspended; claim = await this.store.claim(runId))
      await (this.live.get(runId)?.done ?? sleep(POLL_MILLISECONDS));
    if (claim === "unknown") throw this.unknown("run", runId);
    return typeof claim === "string" ? this.result(runId) : this.continueUnder(claim);
  }

  /** Continues a run here, unless it is over or another process has it. */
  async takeUp(runId: string): Promise<RunResult | undefined> {
    const claim = await this.store.claim(runId);
    return typeof claim === "string" ? undefined : this.continueUnder(claim);
  }

  private async continueUnder(lease: Lease): Promise<RunResult> {
    const { store } = this;
    const { runId } = lease;
    const [snapshot, attachments] = await Promise.all([store.snapshot(runId), store.attachments(runId)]);
    const begin = (journal: Journal): void => void journal.record({ type: "run.resumed" });
    return this.live.execute({ runId, snapshot, attachments, lease, begin });
  }

  /** As far as it is stored. */
  async result(runId: string): Promise<RunResult> {
    await this.live.get(runId)?.journal.flush();
    return resultOf(runId, RunState.of(await this.store.events(runId, "safe")), new Masker());
  }

  async cancel(runId: string): Promise<RunResult> {
    this.live.get(runId)?.execution.cancel();
    await this.store.requests.cancel(runId);
    // Ending a run starts no step, so it need not wait for a worker.
    return this.advanceHere(runId);
  }

  async decide(
    approvalId: string,
    decision: Decision,
    comment = "",
    values?: Json,
    by = this.host.user,
  ): Promise<RunResult> {
    await this.live.flush();
    const runId = await this.store.runOf(approvalId);
    const find = async (): Promise<StoredApproval | undefined> =>
      (await this.store.requests.approvals(runId ?? "")).find(({ id }) => id === approvalId);
    const approval = await find();
    if (runId === approvalId) throw notAnApproval(runId, await this.store.requests.approvals(runId));
    if (!approval) throw this.unknown("approval", approvalId);
    const verdict = { decision, comment, values, by };
    if (!approval.verdict && (await this.store.requests.decide(approvalId, admitted(approval, verdict))))
      return this.advance(approval.runId);
    // One that has expired still has its run to continue.
    if ((await this.store.status(approval.runId)) === "waiting") await this.advance(approval.runId);
    throw closedError((await find()) ?? approval);
  }

  /** A paused agent is steered or aborted at once, which continues its run. Any other hears it before its next turn. */
  async control(
    runId: string,
    action: ControlAction,
    message = "",
    by = this.host.user,
  ): Promise<RunResult | undefined> {
    const status = await this.store.status(runId);
    if (!status) throw this.unknown("run", runId);
    if (!isLive(status) && status !== "interrupted")
      throw new UserError(`Run ${runId} is over: it is ${status}.`);
    const snapshot = await this.store.snapshot(runId);
    if (!stepsIn(snapshot).some(({ step }) => step.kind === "AutonomousAgent")) {
      throw new UserError(
        `"${snapshot.name}" has no AutonomousAgent to ${action}. To end the run, cancel it.`,
      );
    }
    if (action === "steer") await this.store.requests.withdrawPauses(runId);
    if ((await this.pauses(runId)).length === 0)
      await this.store.requests.control(runId, { action, message, by });
    else if (action !== "pause") {
      await this.answerPauses(runId, action === "steer" ? "approved" : "rejected", message, by);
      return this.advance(runId);
    }
    return undefined;
  }

  private async pauses(runId: string): Promise<StoredApproval[]> {
    await this.live.flush();
    return (await this.store.requests.approvals(runId)).filter(
      ({ question, verdict }) => question.kind === "pause" && !verdict,
    );
  }

  private async answerPauses(runId: string, decision: Decision, comment: string, by: string): Promise<void> {
    for (const { id } of await this.pauses(runId))
      await this.store.requests.decide(id, { decision, comment, by });
  }

  async trace(runId: string): Promise<RunEvent[]> {
    await this.live.get(runId)?.journal.flush();
    const events = await this.store.events(runId, "safe");
    if (events.length === 0) throw this.unknown("run", runId);
    const masker = new Masker();
    return events.map((event) => masker.event(event));
  }

  list(limit = 50): Promise<RunSummary[]> {
    return this.store.list(limit);
  }

  /** The run that has this id, or that asked for the approval of this id. */
  runOf(id: string): Promise<string | undefined> {
    return this.store.runOf(id);
  }

  cancelAll(): void {
    this.live.cancelAll();
  }

  /** Lets go of every run, now and from now on, for a later process to continue. */
  suspend(): void {
    this.live.suspend();
  }

  /** A run that has a question open is left for a later process. Any other is cancelled. */
  async close(): Promise<void> {
    await this.live.close();
    await this.store.close();
  }

  private unknown(what: string, id: string): UserError {
    return new UserError(`No ${what} ${id} is stored in ${this.root}. "agentgraph runs" lists the runs.`);
  }
}
