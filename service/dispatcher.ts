import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Snapshot } from "../language/project/snapshot.ts";
import type { RunEvent } from "../protocol/events.ts";
import type { RunResult } from "../protocol/results.ts";
import type { Host } from "../runner/host.ts";
import { Runs, type StartOptions } from "../runner/runs.ts";
import { StoreUnavailable } from "../runner/store/database.ts";
import { LeaseLost } from "../runner/store/lease.ts";
import type { ServedRun } from "../runner/store/served.ts";
import type { Store } from "../runner/store/store.ts";
import type { Cluster } from "./cluster/cluster.ts";
import { forwardsToken } from "./cluster/fitness.ts";
import { type Limits, limitFor } from "./limits.ts";
import { TrafficCounter } from "./operations/traffic-counter.ts";
import { type Log, Refusal } from "./refusal.ts";
import { type CallerEvent, callerEvents } from "./views.ts";

const POLL_MILLISECONDS = 100;
/** How long a run that could not be continued is left alone. */
const RETRY_MILLISECONDS = 30_000;

export type RunInfo = Omit<ServedRun, "number">;

/** Follows one stretch of work on a run, from its start or resumption until it ends or waits. */
export type Observer = (run: RunInfo) => { event(event: RunEvent): void; end(): void };

export interface DispatcherOptions {
  root: string;
  store: Store;
  host: Host;
  limits: Pick<Limits, "maxRuns" | "maxUserRuns">;
  log: Log;
  /** Given to a service whose runs are done by workers. */
  workers?: Cluster;
}

/** Does all the service's work on runs, within its limits, and apart from any connection. */
export class Dispatcher {
  readonly runs: Runs;
  readonly traffic: TrafficCounter;
  readonly observers: Observer[] = [(run) => this.traffic.observe(run)];
  isClosing = false;
  private readonly limits: DispatcherOptions["limits"];
  private readonly workers: Cluster | undefined;
  private readonly log: Log;
  private readonly listeners = new EventEmitter<Record<string, [RunEvent]>>().setMaxListeners(0);
  private readonly active = new Map<
    string,
    { user: string; tasks: number; watching: ReturnType<Observer>[] }
  >();
  private readonly tokens = new Map<string, string>();
  private readonly leftAlone = new Set<string>();
  private readonly suspension = new AbortController();

  constructor({ root, store, host, limits, log, workers }: DispatcherOptions) {
    this.limits = limits;
    this.log = log;
    this.workers = workers;
    this.traffic = new TrafficCounter(store.traffic, log);
    const listener = (id: string, event: RunEvent): void => {
      if (event.type === "run.finished") this.tokens.delete(id);
      for (const watcher of this.active.get(id)?.watching ?? []) watcher.event(event);
      this.listeners.emit(id, event);
    };
    const handOver =
      workers &&
      (async (id: string): Promise<void> => {
        // The run is stored, so the workers' sweep makes up for a job that is not.
        await workers.deliver([id]).catch(() => undefined);
        await workers.untilStopped(id, this.suspension.signal);
      });
    this.runs = new Runs(root, store, { ...host, tokenOf: (id) => this.tokens.get(id), handOver }, listener);
  }

  get activeCount(): number {
    return this.active.size;
  }

  /** How many more runs it may work on. */
  get room(): number {
    return this.isClosing ? 0 : Math.max(0, this.limits.maxRuns - this.active.size);
  }

  isActive(id: string): boolean {
    return this.active.has(id);
  }

  mayTakeUp(id: string): boolean {
    return !this.isClosing && !this.active.has(id) && !this.leftAlone.has(id);
  }

  refuseIfBusy({ id, user }: Pick<RunInfo, "id" | "user">): void {
    const retry = { "retry-after": "1" };
    if (this.isClosing) throw new Refusal("unavailable", "The service is shutting down.", retry);
    if (this.active.has(id)) return;
    if (this.room === 0)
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

  /** `token` is the caller's JWT. */
  start(
    run: RunInfo,
    snapshot: Snapshot,
    options: StartOptions,
    token: string | undefined,
  ): Promise<RunResult> {
    const { id } = run;
    const forwarded = forwardsToken(snapshot) ? token : undefined;
    return this.work(run, async () => {
      const sealedToken = forwarded && (await this.workers?.seal().close(forwarded));
      return this.withToken(id, forwarded, () =>
        this.runs.start(snapshot, { ...options, runId: id, sealedToken }),
      );
    });
  }

  /** A run on this machine's own store has its caller's token nowhere else, so it keeps it while it waits. */
  async withToken<Result extends RunResult | undefined>(
    id: string,
    token: string | undefined,
    task: () => Promise<Result>,
  ): Promise<Result> {
    if (token !== undefined) this.tokens.set(id, token);
    let result: Result | undefined;
    try {
      return (result = await task());
    } finally {
      if (result?.status !== "waiting" || this.runs.store.database.isShared) this.tokens.delete(id);
    }
  }

  /** For a run that this process has begun to start. False if that fails. */
  async isStoredSoon(id: string): Promise<boolean> {
    for (; ; await sleep(POLL_MILLISECONDS)) {
      const wasActive = this.active.has(id);
      if (await this.runs.store.served.find(id)) return true;
      if (!wasActive) return false;
    }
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

  /** Gives `listener` the events of this process's work on the run, masked, for as long as `task` takes. */
  async hearing<Result>(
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

  /** Gives `listener` what a caller may see of the run, wherever it is worked on, for as long as `task` takes. */
  listening(
    id: string,
    { spec }: Snapshot,
    listener: (event: CallerEvent) => void,
    task: () => Promise<RunResult>,
  ): Promise<RunResult> {
    return (
      this.workers?.following(id, listener, task) ?? this.hearing(id, callerEvents(spec, listener), task)
    );
  }

  /** Waits until the run has ended or waits for a person, whichever process works on it. */
  async settled(id: string, given?: AbortSignal): Promise<RunResult> {
    const signal = given ? AbortSignal.any([given, this.suspension.signal]) : this.suspension.signal;
    const isAtWork = async (): Promise<boolean> => this.active.has(id) || this.runs.store.served.isAtWork(id);
    if (this.workers) await this.workers.untilStopped(id, signal);
    else while (!signal.aborted && (await isAtWork())) await sleep(POLL_MILLISECONDS);
    return this.runs.result(id);
  }

  async cancel(run: RunInfo): Promise<RunResult> {
    const result = await this.work(run, () => this.runs.cancel(run.id));
    this.workers?.tellStopped(run.id);
    return result;
  }

  /** For work that no request waits for. */
  unattended(id: string, work: Promise<unknown>): void {
    work.catch((error: Error) => {
      // Only this process's view of the run has failed, and the workers go on with it.
      if (this.workers && error instanceof StoreUnavailable) return;
      if (error instanceof LeaseLost) return this.log(error.message);
      this.log(`Run ${id} could not go on: ${error.message}`);
      this.leftAlone.add(id);
      setTimeout(() => this.leftAlone.delete(id), RETRY_MILLISECONDS).unref();
    });
  }

  /** Continues the runs that no process is working on, and that need no person. */
  async sweep(): Promise<void> {
    for (const run of await this.runs.store.served.stranded()) {
      if (this.room > 0 && this.mayTakeUp(run.id))
        this.unattended(
          run.id,
          this.work(run, () => this.runs.takeUp(run.id)),
        );
    }
  }

  /** Lets runs finish for so long, and leaves the rest for the next process to continue. */
  async drain(seconds: number): Promise<void> {
    this.isClosing = true;
    const deadline = performance.now() + seconds * 1000;
    while (this.active.size > 0 && performance.now() < deadline) await sleep(POLL_MILLISECONDS);
    const next = this.runs.store.database.isShared ? "another worker" : "the next start";
    if (this.active.size > 0 && !this.workers)
      this.log(`Unfinished runs left for ${next}: ${this.active.size}.`);
    this.runs.suspend();
    this.suspension.abort();
    while (this.active.size > 0) await sleep(POLL_MILLISECONDS);
    await this.traffic.flush();
  }
}
