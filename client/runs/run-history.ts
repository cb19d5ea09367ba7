import { existsSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import type { RunSummary } from "../../protocol/results.ts";
import { isLive } from "../../protocol/run-state.ts";
import { listRuns, type RunRef, readTrace } from "../../protocol/runner.ts";
import { type ShownStatus, shownStatus } from "../../protocol/statuses.ts";
import type { RunList } from "./run-list.ts";
import type { RunnerProcess } from "./runner-process.ts";
import { TrackedRun } from "./tracked-run.ts";

const POLL_MS = 2000;

export interface StoredRun extends RunSummary {
  root: string;
  /** The store does not know that the debugger holds a run. */
  shownAs: ShownStatus;
}

/** Reads the projects' stores, where earlier windows and the command line leave their runs too. */
export class RunHistory implements vscode.Disposable {
  private readonly runner: RunnerProcess;
  private readonly runs: RunList;
  private readonly roots = new Set<string>();
  private readonly poller = setInterval(() => void this.poll(), POLL_MS);

  constructor(runner: RunnerProcess, runs: RunList) {
    this.runner = runner;
    this.runs = runs;
  }

  /** Picks up the project's unfinished runs. An interrupted one that others have followed is left be. */
  async restore(root: string): Promise<void> {
    this.roots.add(root);
    const stored = await this.list(root);
    const open = stored.filter(
      ({ status }, age) => isLive(status) || (age === 0 && status === "interrupted"),
    );
    for (const run of open.reverse()) await this.load(run);
  }

  /** Of every known project, newest first. */
  async recent(): Promise<StoredRun[]> {
    const lists = await Promise.all([...this.roots].map((root) => this.list(root)));
    return lists.flat().sort((a, b) => b.started_at.localeCompare(a.started_at));
  }

  async load({ root, run_id: runId, status }: StoredRun): Promise<TrackedRun> {
    const known = this.runs.find(runId);
    if (known?.status === status && !isLive(status)) return known;
    const run = await this.catchUp({ root, runId });
    if (!run.fed) run.interrupted = status === "interrupted";
    return run;
  }

  /** As `load`, for a run that may be too old to be listed. */
  async open(ref: RunRef): Promise<TrackedRun> {
    const stored = (await this.list(ref.root)).find(({ run_id }) => run_id === ref.runId);
    return stored ? this.load(stored) : this.catchUp(ref);
  }

  /** The run as it is stored, without following it or showing it. */
  async read(ref: RunRef): Promise<TrackedRun> {
    const run = new TrackedRun(ref);
    run.append(await this.runner.request(readTrace, ref));
    // If a process is at work on it, `restore` follows it instead.
    run.interrupted = true;
    return run;
  }

  /** Brings in what other processes have added to a run. */
  async catchUp(ref: RunRef): Promise<TrackedRun> {
    const trace = await this.runner.request(readTrace, ref);
    const known = this.runs.find(ref.runId);
    if (known?.fed) return known;
    if (known && !known.isStartOf(trace)) this.runs.forget(known);
    const run = this.runs.track(ref);
    this.runs.append(run, trace.slice(run.stored));
    return run;
  }

  private async list(root: string): Promise<StoredRun[]> {
    if (!vscode.workspace.isTrusted || !existsSync(join(root, ".agentgraph", "runs.db"))) return [];
    return (await this.runner.request(listRuns, { root })).map((summary) => ({
      ...summary,
      root,
      shownAs: shownStatus(summary.status, this.runs.find(summary.run_id)?.pausedBefore ?? []),
    }));
  }

  /** Follows the runs that are in other hands. It never starts the runner, which may have just died. */
  private async poll(): Promise<void> {
    if (!this.runner.isRunning) return;
    const roots = new Set(this.runs.live.filter((run) => !run.fed).map((run) => run.ref.root));
    const refresh = async (root: string): Promise<void> => {
      for (const stored of await this.list(root)) {
        const known = this.runs.find(stored.run_id);
        // A run can wait for days, and its trace is read again only once it has moved.
        if (known && (known.status !== stored.status || stored.status === "running")) await this.load(stored);
      }
    };
    await Promise.allSettled([...roots].map(refresh));
  }

  dispose(): void {
    clearInterval(this.poller);
  }
}
