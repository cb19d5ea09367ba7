import { randomBytes } from "node:crypto";
import * as fs from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../language/problems.ts";
import { loadDotEnv } from "../language/project/load.ts";
import { Project } from "../language/project/project.ts";
import { type Snapshot, stepsIn, workflowIn } from "../language/project/snapshot.ts";
import type { ControlAction, Decision, Json, RunEvent, Turn } from "../protocol/events.ts";
import type { RunResult, RunSummary } from "../protocol/results.ts";
import { isLive, RunState } from "../protocol/run-state.ts";
import type { Attachment } from "./attachments/attachment.ts";
import { type RunOptions, recordStart } from "./engine/begin.ts";
import { Execution, type Requests } from "./engine/execution.ts";
import { Journal } from "./engine/journal.ts";
import { resultOf } from "./engine/result.ts";
import type { Debugger } from "./engine/run.ts";
import { type Host, openFile, snapshotOf } from "./host.ts";
import type { Principal } from "./secrets/access.ts";
import { Masker } from "./secrets/mask.ts";
import { Resources } from "./secrets/resources.ts";
import { batchOf, conversationOf } from "./store/batch.ts";
import type { Lease } from "./store/lease.ts";
import { openSqlite } from "./store/sqlite.ts";
import type { StoredApproval } from "./store/requests.ts";
import { Store } from "./store/store.ts";
import { admitted, closedError } from "./decisions.ts";
import { turnsWanted } from "./engine/memory.ts";

const KEEP_RUNS = 1000;
/** How soon a run hears of a cancel or a decision from another process. */
const POLL_MILLISECONDS = 200;

export type RunListener = (runId: string, event: RunEvent) => void;

interface Live {
  execution: Execution;
  journal: Journal;
  done: Promise<unknown>;
}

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
}

export function newRunId(): string {
  return randomBytes(6).toString("hex");
}

/** A project's stored runs, and those of them that this process is working on. */
export class Runs {
  readonly root: string;
  readonly store: Store;
  private readonly host: Host;
  private readonly listener: RunListener | undefined;
  private readonly live = new Map<string, Live>();
  private isSuspended = false;

  constructor(root: string, store: Store, host: Host, listener?: RunListener) {
    this.root = root;
    this.store = store;
    this.host = host;
    this.listener = listener;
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
    return this.execute(runId, snapshot, options.attachments ?? [], undefined, begin, options);
  }

  /** Starts a run that has another's input, memory and earlier steps, and the project's current text. */
  async fork(
    pastId: string,
    { from, allowSideEffects, unsaved, past: given }: ForkOptions,
  ): Promise<RunResult> {
    const { store, root, host } = this;
    await this.flushLive();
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
    return this.execute(runId, snapshot, attachments, undefined, begin, { forkOf: pastId });
  }

  /** Continues a run that was interrupted, and lets any of its agents that is paused go on. */
  async resume(runId: string, by = this.host.user): Promise<RunResult> {
    await this.answerPauses(runId, "approved", "", by);
    return this.advance(runId);
  }

  /** Waits for a process that is working on the run, and then goes on from where that one left it. */
  async advance(runId: string): Promise<RunResult> {
    let claim = await this.store.claim(runId);
    for (; claim === "held" && !this.isSuspended; claim = await this.store.claim(runId))
      await (this.live.get(runId)?.done ?? sleep(POLL_MILLISECONDS / 4));
    if (claim === "unknown") throw this.unknown("run", runId);
    if (claim === "finished" || claim === "held") return this.result(runId);
    return this.execute(
      runId,
      await this.store.snapshot(runId),
      await this.store.attachments(runId),
      claim,
      (journal) => journal.record({ type: "run.resumed" }),
    );
  }

  /** As far as it is stored. */
  async result(runId: string): Promise<RunResult> {
    await this.live.get(runId)?.journal.flush();
    return resultOf(runId, RunState.of(await this.store.events(runId, "safe")), new Masker());
  }

  async cancel(runId: string): Promise<RunResult> {
    this.live.get(runId)?.execution.cancel();
    await this.store.requests.cancel(runId);
    return this.advance(runId);
  }

  async decide(
    approvalId: string,
    decision: Decision,
    comment = "",
    values?: Json,
    by = this.host.user,
  ): Promise<RunResult> {
    await this.flushLive();
    const runId = await this.store.runOf(approvalId);
    const find = async (): Promise<StoredApproval | undefined> =>
      (await this.store.requests.approvals(runId ?? "")).find(({ id }) => id === approvalId);
    const approval = await find();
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
    if ((await this.pauses(runId)).length === 0)
      await this.store.requests.control(runId, { action, message, by });
    else if (action !== "pause") {
      await this.answerPauses(runId, action === "steer" ? "approved" : "rejected", message, by);
      return this.advance(runId);
    }
    return undefined;
  }

  private async pauses(runId: string): Promise<StoredApproval[]> {
    await this.flushLive();
    return (await this.store.requests.approvals(runId)).filter(
      ({ question, verdict }) => question.kind === "pause" && !verdict,
    );
  }

  private async answerPauses(runId: string, decision: Decision, comment: string, by: string): Promise<void> {
    for (const { id } of await this.pauses(runId))
      await this.store.requests.decide(id, { decision, comment, by });
  }

  /** A question can be seen a moment before it is stored. */
  private async flushLive(): Promise<void> {
    await Promise.allSettled(Array.from(this.live.values(), ({ journal }) => journal.flush()));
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
    for (const { execution } of this.live.values()) execution.cancel();
  }

  /** Lets go of every run, now and from now on, for a later process to continue. */
  suspend(): void {
    this.isSuspended = true;
    for (const { execution } of this.live.values()) execution.suspend();
  }

  /** A run that has a question open is left for a later process. Any other is cancelled. */
  async close(): Promise<void> {
    const closing = Array.from(this.live.values(), ({ execution, journal, done }) => {
      if (journal.state.pendingApprovals.length > 0) execution.suspend();
      else execution.cancel();
      return done;
    });
    await Promise.all(closing);
    await this.store.close();
  }

  private unknown(what: string, id: string): UserError {
    return new UserError(`No ${what} ${id} is stored in ${this.root}. "agentgraph runs" lists the runs.`);
  }

  /** A new run has no lease until its first entry is stored. */
  private async execute(
    runId: string,
    snapshot: Snapshot,
    attachments: Attachment[],
    claimed: Lease | undefined,
    begin: (journal: Journal) => void,
    { debug, caller, onStored, forkOf }: StartOptions & { forkOf?: string } = {},
  ): Promise<RunResult> {
    const { store, listener, host, root } = this;
    let lease = claimed;
    const { promise: done, resolve: markDone } = Promise.withResolvers<void>();
    let timer: NodeJS.Timeout | undefined;
    try {
      const project = new Project(root, host.environment);
      if (host.dotEnv) Object.assign(project, host.dotEnv());
      else await loadDotEnv(fs, project);
      const past = claimed ? await store.events(runId, "exact") : [];
      // Whoever continues a run, it works for the user who started it.
      const { user, teams }: Principal = past[0]?.type === "run.started" ? past[0] : (caller ?? host);
      const resources = await Resources.of(snapshot, project, {
        ...host,
        user,
        teams,
        token: host.tokenOf?.(runId),
        formerCredentials: claimed || forkOf ? await store.credentialsIn(forkOf ?? runId) : [],
      });
      const { masker } = resources;
      const journal = new Journal({
        masker,
        past,
        listener: listener && ((event) => listener(runId, event)),
        async sink(events, own, durable) {
          const batch = batchOf(runId, events, own, durable);
          const keep = snapshot.settings.keep_runs ?? KEEP_RUNS;
          lease = await (lease
            ? store.append(lease, batch)
            : store.create({ id: runId, snapshot, keep, attachments }, batch));
        },
      });
      const readRequests = async (): Promise<Requests> => {
        await journal.flush();
        return store.renew(lease as Lease);
      };
      begin(journal);
      const data = store.dataFor(runId);
      const execution = new Execution({
        runId,
        data,
        snapshot,
        attachments,
        resources,
        journal,
        readRequests,
        debug,
      });
      this.live.set(runId, { execution, journal, done });
      await execution.listen();
      onStored?.();
      if (this.isSuspended) execution.suspend();

      // A run that cannot be stored, or that another process has taken, must do nothing more.
      let fault: unknown;
      const stop = (error: unknown): void => {
        fault ??= error;
        execution.suspend();
      };
      timer = setInterval(() => void execution.listen().catch(stop), POLL_MILLISECONDS);
      await execution.run();
      if (fault && journal.state.status === "running") throw fault;
      return resultOf(runId, journal.state, masker);
    } finally {
      clearInterval(timer);
      this.live.delete(runId);
      if (lease) await store.release(lease).finally(markDone);
      else markDone();
    }
  }
}
