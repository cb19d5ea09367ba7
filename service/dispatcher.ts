import { hash } from "node:crypto";
import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { compileWorkflow } from "../language/graph/workflow.ts";
import type { Json } from "../language/json.ts";
import type { Snapshot } from "../language/project/snapshot.ts";
import type { RunEvent, Turn } from "../protocol/events.ts";
import type { RunResult } from "../protocol/results.ts";
import { completeInput, inputError } from "../runner/engine/input.ts";
import type { Host } from "../runner/host.ts";
import { newRunId, Runs } from "../runner/runs.ts";
import type { ServedRun } from "../runner/store/served.ts";
import { openSqlite } from "../runner/store/sqlite.ts";
import { Store } from "../runner/store/store.ts";
import { type DeployedWorkflow, versionFor } from "../runner/versions/deployed.ts";
import type { Caller } from "./authentication.ts";
import { triggerOf } from "./catalog.ts";
import { type Limits, limitFor } from "./limits.ts";
import { TrafficCounter } from "./operations/traffic-counter.ts";
import { type Log, Refusal } from "./refusal.ts";

const POLL_MILLISECONDS = 100;
/** How long a run that could not be continued is left alone. */
const RETRY_MILLISECONDS = 30_000;

export type RunInfo = Omit<ServedRun, "number">;

/** Follows one stretch of work on a run, from its start or resumption until it ends or waits. */
export type Observer = (run: RunInfo) => { event(event: RunEvent): void; end(): void };

export interface RunRequest {
  input?: Json;
  session?: string;
  history?: Turn[];
  /** Chooses between version and canary where there is no session. */
  affinity?: string;
  /** One user's requests to one workflow with the same key are one run. */
  key?: string;
  scheduledAt?: string;
}

export interface Started {
  run: RunInfo;
  snapshot: Snapshot;
  /** Starts the work, so that a listener can be added first. It settles when the run has gone as far as it can. */
  go(onStored?: () => void): Promise<RunResult>;
}

function forwardsToken(snapshot: Snapshot): boolean {
  return [snapshot, ...snapshot.callees].some(({ connections }) =>
    Object.values(connections).some(({ spec }) => spec.forward_token),
  );
}

/** Does all the service's work on runs, within its limits, and apart from any connection. */
export class Dispatcher {
  readonly runs: Runs;
  readonly traffic: TrafficCounter;
  readonly observers: Observer[] = [(run) => this.traffic.observe(run)];
  isClosing = false;
  private readonly limits: Limits;
  private readonly log: Log;
  private readonly listeners = new EventEmitter<Record<string, [RunEvent]>>().setMaxListeners(0);
  private readonly active = new Map<
    string,
    { user: string; tasks: number; watching: ReturnType<Observer>[] }
  >();
  private readonly tokens = new Map<string, string>();
  private readonly retryAt = new Map<string, number>();
  private isSuspended = false;

  private constructor(root: string, store: Store, host: Host, limits: Limits, log: Log) {
    this.limits = limits;
    this.log = log;
    this.traffic = new TrafficCounter(store.traffic, log);
    this.runs = new Runs(root, store, { ...host, tokenOf: (id) => this.tokens.get(id) }, (id, event) => {
      if (event.type === "run.finished") this.tokens.delete(id);
      for (const watcher of this.active.get(id)?.watching ?? []) watcher.event(event);
      this.listeners.emit(id, event);
    });
  }

  static async open(root: string, host: Host, limits: Limits, log: Log): Promise<Dispatcher> {
    return new Dispatcher(root, await Store.open(await openSqlite(root)), host, limits, log);
  }

  get activeCount(): number {
    return this.active.size;
  }

  get hasRoom(): boolean {
    return !this.isClosing && this.active.size < this.limits.maxRuns;
  }

  refuseIfBusy({ id, user }: Pick<RunInfo, "id" | "user">): void {
    const retry = { "retry-after": "1" };
    if (this.isClosing) throw new Refusal("unavailable", "The service is shutting down.", retry);
    if (this.active.has(id)) return;
    if (!this.hasRoom)
      throw new Refusal(
        "too_many_runs",
        `The service is at its limit of ${this.limits.maxRuns} runs at a time.`,
        retry,
      );
    const limit = limitFor(user, this.limits, "maxUserRuns");
    if (
      this.active.size >= limit &&
      [...this.active.values()].filter((one) => one.user === user).length >= limit
    )
      throw new Refusal("too_many_runs", `One user may have ${limit} runs at a time.`, retry);
  }

  /** Refuses what can be refused before there is a run. */
  async prepare(workflow: DeployedWorkflow, caller: Caller, request: RunRequest): Promise<Started> {
    const { user, teams, token } = caller;
    const { key, session, history, scheduledAt } = request;
    // The store takes each id once, whichever process asks.
    const id =
      key === undefined
        ? newRunId()
        : hash("sha256", JSON.stringify([user, workflow.name, key])).slice(0, 24);
    const earlier = key === undefined ? undefined : await this.runs.store.served.find(id);
    if (earlier) {
      const go: Started["go"] = (onStored) => {
        onStored?.();
        return this.settled(id);
      };
      return { run: earlier, snapshot: await this.runs.store.snapshot(id), go };
    }

    const { snapshot, version } = versionFor(workflow, session ?? request.affinity ?? id);
    const compiled = compileWorkflow(snapshot.spec);
    const input = completeInput(compiled, request.input);
    const unfit = inputError(compiled, input);
    if (unfit) throw new Refusal("invalid_input", unfit.message.replace(/; on the command line.*/, "."));
    const run: RunInfo = {
      id,
      workflow: workflow.name,
      version,
      user,
      session: session ?? id,
      status: "running",
      startedAt: Date.now(),
    };
    this.refuseIfBusy(run);
    const allowSideEffects = triggerOf(snapshot).allow_side_effects;
    const options = {
      runId: id,
      input,
      session,
      history,
      scheduledAt,
      allowSideEffects,
      caller: { user, teams },
    };
    const go: Started["go"] = async (onStored) => {
      this.refuseIfBusy(run);
      const isTwin = this.active.has(id);
      try {
        if (!isTwin) {
          if (token !== undefined && forwardsToken(snapshot)) this.tokens.set(id, token);
          return await this.work(run, () => this.runs.start(snapshot, { ...options, onStored }));
        }
      } catch (error) {
        this.tokens.delete(id);
        if (key === undefined || !(await this.runs.store.served.find(id))) throw error;
      }
      // Another request with this key came first.
      while (this.active.has(id) && !(await this.runs.store.served.find(id))) await sleep(POLL_MILLISECONDS);
      onStored?.();
      return this.settled(id);
    };
    return { run, snapshot, go };
  }

  /** Counts the run as at work for as long as `task` takes. */
  async work<Result>(run: RunInfo, task: () => Promise<Result>): Promise<Result> {
    const entry = this.active.get(run.id) ?? {
      user: run.user,
      tasks: 0,
      watching: this.observers.map((watch) => watch(run)),
    };
    this.active.set(run.id, entry);
    entry.tasks++;
    try {
      return await task();
    } finally {
      if (--entry.tasks === 0) {
        this.active.delete(run.id);
        for (const watcher of entry.watching) watcher.end();
      }
    }
  }

  /** Gives `listener` the run's events, masked, for as long as `task` takes. */
  async listening<Result>(
    id: string,
    listener: (event: RunEvent) => void,
    task: () => Promise<Result>,
  ): Promise<Result> {
    this.listeners.on(id, listener);
    try {
      return await task();
    } finally {
      this.listeners.off(id, listener);
    }
  }

  /** Waits until the run has ended or waits for a person, whichever process works on it. */
  async settled(id: string, signal?: AbortSignal): Promise<RunResult> {
    const isAtWork = async (): Promise<boolean> =>
      this.active.has(id) || (await this.runs.store.served.find(id))?.status === "running";
    while (!this.isSuspended && !signal?.aborted && (await isAtWork())) await sleep(POLL_MILLISECONDS);
    return this.runs.result(id);
  }

  cancel(run: RunInfo): Promise<RunResult> {
    return this.work(run, () => this.runs.cancel(run.id));
  }

  /** For work that no request waits for. */
  unattended(id: string, work: Promise<unknown>): void {
    work.catch((error: Error) => {
      this.log(`Run ${id} could not go on: ${error.message}`);
      this.retryAt.set(id, Date.now() + RETRY_MILLISECONDS);
    });
  }

  /** Continues the runs that no process is working on, and that need no person. */
  async sweep(): Promise<void> {
    for (const [id, at] of this.retryAt) if (at <= Date.now()) this.retryAt.delete(id);
    for (const run of await this.runs.store.served.stranded()) {
      if (this.hasRoom && !this.active.has(run.id) && !this.retryAt.has(run.id))
        this.unattended(
          run.id,
          this.work(run, () => this.runs.advance(run.id)),
        );
    }
  }

  /** Lets runs finish for so long, and leaves the rest for the next process to continue. */
  async drain(seconds: number): Promise<void> {
    this.isClosing = true;
    const deadline = performance.now() + seconds * 1000;
    while (this.active.size > 0 && performance.now() < deadline) await sleep(POLL_MILLISECONDS);
    if (this.active.size > 0)
      this.log(`Unfinished runs, which go on at the next start: ${this.active.size}.`);
    this.runs.suspend();
    this.isSuspended = true;
    while (this.active.size > 0) await sleep(POLL_MILLISECONDS);
    await this.traffic.flush();
  }
}
