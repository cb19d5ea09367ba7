import { randomBytes } from "node:crypto";
import * as fs from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../language/problems.ts";
import { loadDotEnv } from "../language/project/load.ts";
import { Project } from "../language/project/project.ts";
import type { Snapshot } from "../language/project/snapshot.ts";
import type { Decision, RunEvent } from "../protocol/events.ts";
import type { RunResult, RunSummary } from "../protocol/results.ts";
import { RunState } from "../protocol/run-state.ts";
import { type RunOptions, readsHistory, recordStart } from "./engine/begin.ts";
import { Execution } from "./engine/execution.ts";
import { Journal } from "./engine/journal.ts";
import { resultOf } from "./engine/result.ts";
import type { Host } from "./host.ts";
import { Masker } from "./secrets/mask.ts";
import { Resources } from "./secrets/resources.ts";
import { batchOf, conversationOf } from "./store/batch.ts";
import type { Lease } from "./store/lease.ts";
import { openSqlite } from "./store/sqlite.ts";
import { Store } from "./store/store.ts";

const KEEP_RUNS = 1000;
/** How soon a run hears of a cancel or a decision from another process. */
const POLL_MILLISECONDS = 200;

export type RunListener = (runId: string, event: RunEvent) => void;

interface Live {
  execution: Execution;
  journal: Journal;
  done: Promise<unknown>;
}

/** A project's stored runs, and those of them that this process is working on. */
export class Runs {
  readonly root: string;
  private readonly store: Store;
  private readonly host: Host;
  private readonly listener: RunListener | undefined;
  private readonly live = new Map<string, Live>();

  constructor(root: string, store: Store, host: Host, listener?: RunListener) {
    this.root = root;
    this.store = store;
    this.host = host;
    this.listener = listener;
  }

  static async open(root: string, host: Host, listener?: RunListener): Promise<Runs> {
    return new Runs(root, await Store.open(await openSqlite(root)), host, listener);
  }

  async start(snapshot: Snapshot, options: RunOptions): Promise<RunResult> {
    const runId = randomBytes(6).toString("hex");
    const { user } = this.host;
    const session = options.session ?? runId;
    const history = readsHistory(snapshot)
      ? await this.store.history(conversationOf({ workflow: snapshot.name, user, session }))
      : [];
    return this.execute(runId, snapshot, undefined, (journal) =>
      recordStart(journal, snapshot, { ...options, user, session, history }),
    );
  }

  /** Waits for a process that is working on the run, and then goes on from where that one left it. */
  async resume(runId: string): Promise<RunResult> {
    let claim = await this.store.claim(runId);
    for (; claim === "held"; claim = await this.store.claim(runId))
      await (this.live.get(runId)?.done ?? sleep(POLL_MILLISECONDS / 4));
    if (claim === "unknown") throw this.unknown("run", runId);
    if (claim === "finished")
      return resultOf(runId, RunState.of(await this.store.events(runId, "safe")), new Masker());
    return this.execute(runId, await this.store.snapshot(runId), claim, (journal) =>
      journal.record({ type: "run.resumed" }),
    );
  }

  async cancel(runId: string): Promise<RunResult> {
    this.live.get(runId)?.execution.cancel();
    await this.store.requestCancel(runId);
    return this.resume(runId);
  }

  async decide(approvalId: string, decision: Decision, comment = ""): Promise<RunResult> {
    // A question can be seen a moment before it is stored.
    await Promise.allSettled(Array.from(this.live.values(), ({ journal }) => journal.flush()));
    const decided = await this.store.decide(approvalId, { decision, comment, by: this.host.user });
    if (!decided) throw this.unknown("approval", approvalId);
    const { runId, earlier, isOpen } = decided;
    if (earlier)
      throw new UserError(
        `Approval ${approvalId} of run ${runId} was already ${earlier.decision} by ${earlier.by}.`,
      );
    if (!isOpen)
      throw new UserError(
        `Approval ${approvalId} is no longer open: its step in run ${runId} was cancelled.`,
      );
    return this.resume(runId);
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
    claimed: Lease | undefined,
    begin: (journal: Journal) => void,
  ): Promise<RunResult> {
    const { store, listener, host, root } = this;
    let lease = claimed;
    const { promise: done, resolve: markDone } = Promise.withResolvers<void>();
    let timer: NodeJS.Timeout | undefined;
    try {
      const project = new Project(root, host.environment);
      await loadDotEnv(fs, project);
      const resources = await Resources.of(snapshot, project, host);
      const { masker } = resources;
      const journal = new Journal({
        masker,
        past: claimed ? await store.events(runId, "exact") : [],
        listener: listener && ((event) => listener(runId, event)),
        async sink(events, state, durable) {
          const batch = batchOf(runId, events, state, masker, durable);
          if (lease) await store.append(lease, batch);
          else lease = await store.create(runId, snapshot, batch, snapshot.settings.keep_runs ?? KEEP_RUNS);
        },
      });
      const listen = async (): Promise<void> => {
        await journal.flush();
        const { cancel, decisions } = await store.renew(lease as Lease);
        if (cancel) execution.cancel();
        for (const { id, ...verdict } of decisions) execution.decide(id, verdict);
      };
      begin(journal);
      const execution = new Execution({ runId, snapshot, resources, journal, beforePause: listen });
      this.live.set(runId, { execution, journal, done });
      await listen();

      // A run that cannot be stored, or that another process has taken, must do nothing more.
      let fault: unknown;
      const stop = (error: unknown): void => {
        fault ??= error;
        execution.suspend();
      };
      timer = setInterval(() => void listen().catch(stop), POLL_MILLISECONDS);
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
