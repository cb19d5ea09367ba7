import * as fs from "node:fs/promises";
import { loadDotEnv } from "../language/project/load.ts";
import { Project } from "../language/project/project.ts";
import type { Snapshot } from "../language/project/snapshot.ts";
import type { RunEvent } from "../protocol/events.ts";
import type { RunResult } from "../protocol/results.ts";
import type { Attachment } from "./attachments/attachment.ts";
import type { RunOptions } from "./engine/begin.ts";
import { Execution, type Requests } from "./engine/execution.ts";
import { Journal } from "./engine/journal.ts";
import { resultOf } from "./engine/result.ts";
import type { Debugger } from "./engine/run.ts";
import type { Host } from "./host.ts";
import type { Principal } from "./secrets/access.ts";
import { Resources } from "./secrets/resources.ts";
import { batchOf } from "./store/batch.ts";
import type { Lease } from "./store/lease.ts";
import type { NewRun, Store } from "./store/store.ts";

const KEEP_RUNS = 1000;
/** How soon a run hears of a cancel or a decision from another process. */
const POLL_MILLISECONDS = { local: 200, shared: 1000 };

export type RunListener = (runId: string, event: RunEvent) => void;

/** One stretch of work on a run. */
export interface Stretch extends Pick<RunOptions, "caller"> {
  runId: string;
  snapshot: Snapshot;
  attachments?: Attachment[];
  /** A new run has none until its first entry is stored. */
  lease?: Lease;
  /** Writes the entries that it starts with. */
  begin(journal: Journal): void;
  debug?: Debugger;
  forkOf?: string;
  /** From here on, the run outlives this process. */
  onStored?: () => void;
}

interface Live {
  execution: Execution;
  journal: Journal;
  done: Promise<unknown>;
}

function newRunOf({ runId, snapshot, attachments }: Stretch): NewRun {
  return { id: runId, snapshot, attachments, keep: snapshot.settings.keep_runs ?? KEEP_RUNS };
}

/** The runs that this process is working on. */
export class LiveRuns {
  isSuspended = false;
  private readonly root: string;
  private readonly store: Store;
  private readonly host: Host;
  private readonly listener: RunListener | undefined;
  private readonly all = new Map<string, Live>();

  constructor(root: string, store: Store, host: Host, listener: RunListener | undefined) {
    this.root = root;
    this.store = store;
    this.host = host;
    this.listener = listener;
  }

  get(runId: string): Live | undefined {
    return this.all.get(runId);
  }

  /** A question can be seen a moment before it is stored. */
  async flush(): Promise<void> {
    await Promise.allSettled(Array.from(this.all.values(), ({ journal }) => journal.flush()));
  }

  cancelAll(): void {
    for (const { execution } of this.all.values()) execution.cancel();
  }

  suspend(): void {
    this.isSuspended = true;
    for (const { execution } of this.all.values()) execution.interrupt();
  }

  async close(): Promise<void> {
    const closing = Array.from(this.all.values(), ({ execution, journal, done }) => {
      if (journal.state.pendingApprovals.length > 0) execution.suspend();
      else execution.cancel();
      return done;
    });
    await Promise.all(closing);
  }

  /** Stores a new run without starting it, for a worker to take up. */
  async leave(stretch: Stretch, sealedToken: string | undefined): Promise<void> {
    const { runId } = stretch;
    const journal = new Journal({
      masker: (await this.resourcesOf(stretch, [])).masker,
      past: [],
      sink: async (events, own) => {
        const batch = { ...batchOf(runId, events, own, true), isHandedOver: true };
        await this.store.create({ ...newRunOf(stretch), sealedToken }, batch);
        for (const event of events) this.listener?.(runId, own.masker.event(event));
      },
    });
    stretch.begin(journal);
    await journal.flush();
  }

  async execute(stretch: Stretch): Promise<RunResult> {
    const { store, listener } = this;
    const { runId, snapshot, attachments = [], debug } = stretch;
    let { lease } = stretch;
    let isHolding = lease !== undefined;
    const { promise: done, resolve: markDone } = Promise.withResolvers<void>();
    try {
      const past = lease ? await store.events(runId, "exact") : [];
      const resources = await this.resourcesOf(stretch, past);
      const journal = new Journal({
        masker: resources.masker,
        past,
        listener: listener && ((event) => listener(runId, event)),
        sink: async (events, own, durable) => {
          const batch = batchOf(runId, events, own, durable);
          const storing = lease ? store.append(lease, batch) : store.create(newRunOf(stretch), batch);
          lease = await storing.catch((error: unknown) => {
            // At once, or the step would take it for a failure of its own, and follow its error route.
            execution.interrupt();
            throw error;
          });
          isHolding = batch.status === "running";
        },
      });
      const readRequests = async (): Promise<Requests> => {
        await journal.flush();
        return store.renew(lease as Lease);
      };
      stretch.begin(journal);
      const data = store.dataFor(runId);
      const execution: Execution = new Execution({
        runId,
        data,
        snapshot,
        attachments,
        resources,
        journal,
        readRequests,
        debug,
      });
      this.all.set(runId, { execution, journal, done });
      await execution.listen();
      stretch.onStored?.();
      if (this.isSuspended) execution.interrupt();
      const fault = await this.runListening(execution);
      if (fault && journal.state.status === "running") throw fault;
      return resultOf(runId, journal.state, resources.masker);
    } finally {
      if (this.all.get(runId)?.done === done) this.all.delete(runId);
      if (lease && isHolding) await store.release(lease).finally(markDone);
      else markDone();
    }
  }

  /** A run that cannot be stored, or that another process has taken, must do nothing more. Gives the cause. */
  private async runListening(execution: Execution): Promise<Error | undefined> {
    let fault: Error | undefined;
    let isListening = false;
    const listen = async (): Promise<void> => {
      if (isListening) return;
      isListening = true;
      await execution.listen().catch((error: Error) => {
        fault ??= error;
        execution.interrupt();
      });
      isListening = false;
    };
    const timer = setInterval(
      () => void listen(),
      POLL_MILLISECONDS[this.store.database.isShared ? "shared" : "local"],
    );
    await execution.run().finally(() => clearInterval(timer));
    return fault;
  }

  private async resourcesOf(
    { runId, snapshot, caller, lease, forkOf }: Stretch,
    past: RunEvent[],
  ): Promise<Resources> {
    const { root, host, store } = this;
    const project = new Project(root, host.environment);
    if (host.dotEnv) Object.assign(project, host.dotEnv());
    else await loadDotEnv(fs, project);
    // Whoever continues a run, it works for the user who started it.
    const { user, teams }: Principal = past[0]?.type === "run.started" ? past[0] : (caller ?? host);
    return Resources.of(snapshot, project, {
      ...host,
      user,
      teams,
      token: host.tokenOf?.(runId),
      formerCredentials: lease || forkOf ? await store.credentialsIn(forkOf ?? runId) : [],
    });
  }
}
