import * as vscode from "vscode";
import type { RunEvent } from "../../protocol/events.ts";
import { isLive } from "../../protocol/run-state.ts";
import type { RunRef } from "../../protocol/runner.ts";
import { shownStatus } from "../../protocol/statuses.ts";
import type { WorkflowRef } from "../../protocol/webview.ts";
import { TrackedRun } from "./tracked-run.ts";

const REDRAW_MS = 30;
const FINISHED_RUNS_KEPT = 20;

/** The runs that this window has started or found in a store. */
export class RunList implements vscode.Disposable {
  /** By id, in the order that they were last shown. */
  private readonly tracked = new Map<string, TrackedRun>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly statusChanged = new vscode.EventEmitter<void>();
  private readonly traced = new vscode.EventEmitter<{ run: TrackedRun; lines: string[] }>();
  private redraw: NodeJS.Timeout | undefined;
  private statuses = "";

  /** Fires when a run has moved or has come into view, at a bounded rate however fast the events come. */
  readonly onDidChange = this.changed.event;
  /** Fires when the live runs, their statuses, their agents or their open questions change. */
  readonly onDidChangeStatus = this.statusChanged.event;
  readonly onDidTrace = this.traced.event;

  get all(): TrackedRun[] {
    return [...this.tracked.values()];
  }

  /** Without a service's, which a command such as Stop must never reach. */
  get live(): TrackedRun[] {
    return this.all.filter((run) => isLive(run.status) && !run.served);
  }

  /** The run in the trace panel. */
  get shown(): TrackedRun | undefined {
    return this.all.at(-1);
  }

  shownFor({ uri, name }: WorkflowRef): TrackedRun | undefined {
    return this.all.findLast((run) => run.isOf(uri, name));
  }

  find(runId: string): TrackedRun | undefined {
    return this.tracked.get(runId);
  }

  show(run: TrackedRun): void {
    this.forget(run);
    this.tracked.set(run.ref.runId, run);
    this.notify();
  }

  /** A run that is new to the list is shown. */
  track(ref: RunRef): TrackedRun {
    const known = this.find(ref.runId);
    if (known) return known;
    const finished = this.all.filter((run) => run.served ?? !isLive(run.state.status));
    for (const old of finished.slice(0, -FINISHED_RUNS_KEPT)) this.forget(old);
    const run = new TrackedRun(ref);
    this.show(run);
    return run;
  }

  forget({ ref }: TrackedRun): void {
    this.tracked.delete(ref.runId);
  }

  append(run: TrackedRun, events: RunEvent[]): void {
    const lines = run.append(events);
    if (lines.length > 0) this.traced.fire({ run, lines });
    this.notify();
  }

  notify(): void {
    this.redraw ??= setTimeout(() => {
      this.redraw = undefined;
      this.changed.fire();
      const statuses = JSON.stringify(
        this.live.map((run) => [
          run.ref,
          shownStatus(run.status, run.pausedBefore),
          run.hasLiveAgent,
          run.state.pendingApprovals.map(({ id }) => id),
        ]),
      );
      if (statuses !== this.statuses) this.statusChanged.fire();
      this.statuses = statuses;
    }, REDRAW_MS);
  }

  dispose(): void {
    clearTimeout(this.redraw);
  }
}
