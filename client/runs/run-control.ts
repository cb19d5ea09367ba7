import * as vscode from "vscode";
import type { Decision } from "../../protocol/events.ts";
import type { RunResult } from "../../protocol/results.ts";
import { isLive } from "../../protocol/run-state.ts";
import {
  cancelRun,
  decideApproval,
  resumeRun,
  type RunRef,
  runEvents,
  type StartParams,
  startRun,
} from "../../protocol/runner.ts";
import type { RunHistory } from "./run-history.ts";
import type { RunList } from "./run-list.ts";
import type { RunnerProcess } from "./runner-process.ts";
import type { TrackedRun } from "./tracked-run.ts";

/** What a user can do to a run. Each first reads the store, since the command line may have been quicker. */
export class RunControl {
  private readonly runner: RunnerProcess;
  private readonly runs: RunList;
  private readonly history: RunHistory;
  /** Approvals with an answer on its way, so that a double click sends one. */
  private readonly deciding = new Set<string>();

  constructor(runner: RunnerProcess, runs: RunList, history: RunHistory) {
    this.runner = runner;
    this.runs = runs;
    this.history = history;
    runner.onNotification(runEvents, ({ events, ...ref }) => {
      const run = runs.track(ref);
      runs.append(run, events);
      [run.fed, run.interrupted] = [run.state.status === "running", false];
    });
  }

  start(params: StartParams): Promise<RunResult> {
    return this.advance(this.runner.request(startRun, params));
  }

  async stop(run: TrackedRun): Promise<void> {
    const { ref, state } = run.fed ? run : await this.history.catchUp(run.ref);
    if (isLive(state.status)) await this.carryOn(ref, this.runner.request(cancelRun, ref));
  }

  async resume({ ref }: TrackedRun): Promise<void> {
    const { status } = await this.history.catchUp(ref);
    if (status === "interrupted") await this.carryOn(ref, this.runner.request(resumeRun, ref));
  }

  async decide({ ref }: TrackedRun, approvalId: string, decision: Decision, comment = ""): Promise<void> {
    if (this.deciding.has(approvalId)) return;
    this.deciding.add(approvalId);
    try {
      const { state } = await this.history.catchUp(ref);
      if (state.pendingApprovals.some(({ id }) => id === approvalId)) {
        await this.carryOn(
          ref,
          this.runner.request(decideApproval, { root: ref.root, approvalId, decision, comment }),
        );
        return;
      }
      const earlier = state.approvals.get(approvalId)?.decision;
      const reason = earlier ? `This request was already ${earlier}` : "This run has already ended";
      void vscode.window.showInformationMessage(`${reason}, so your answer changed nothing.`);
    } finally {
      this.deciding.delete(approvalId);
    }
  }

  /** Another process may be the one that does the work, and then no events come. */
  private async carryOn(ref: RunRef, request: Promise<RunResult>): Promise<void> {
    await this.advance(request);
    await this.history.catchUp(ref);
  }

  private async advance(request: Promise<RunResult>): Promise<RunResult> {
    try {
      return await request;
    } catch (error) {
      // Their events may have stopped coming. If the runner lives, the store says what became of them.
      for (const run of this.runs.all.filter(({ fed }) => fed)) {
        [run.fed, run.interrupted] = [false, !this.runner.isRunning];
      }
      this.runs.notify();
      throw error;
    }
  }
}
