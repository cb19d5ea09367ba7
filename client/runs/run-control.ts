import * as vscode from "vscode";
import { runPaused } from "../../protocol/debug.ts";
import type { ControlAction } from "../../protocol/events.ts";
import type { RunResult } from "../../protocol/results.ts";
import { type ApprovalState, isLive } from "../../protocol/run-state.ts";
import {
  advanceRun,
  cancelRun,
  controlRun,
  decideApproval,
  type ForkParams,
  forkRun,
  resumeRun,
  type RunRef,
  runEvents,
  type StartParams,
  startRun,
} from "../../protocol/runner.ts";
import type { Reply } from "../../protocol/webview.ts";
import { messageOf } from "../editor/messages.ts";
import { readForm } from "../questions/forms.ts";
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
    // Events come in batches, so a stop at the first step can be heard of before its run is.
    const pauses = new Map<string, string[]>();
    runner.onNotification(runPaused, ({ runId, keys }) => {
      if (keys.length > 0) pauses.set(runId, keys);
      else pauses.delete(runId);
      const run = runs.find(runId);
      if (run) run.pausedBefore = keys;
      runs.notify();
    });
    runner.onNotification(runEvents, ({ events, ...ref }) => {
      const run = runs.track(ref);
      run.pausedBefore = pauses.get(ref.runId) ?? [];
      runs.append(run, events);
      [run.fed, run.interrupted] = [run.state.status === "running", false];
    });
  }

  start(params: StartParams): Promise<RunResult> {
    return this.advance(this.runner.request(startRun, params));
  }

  fork(params: ForkParams): Promise<RunResult> {
    return this.advance(this.runner.request(forkRun, params));
  }

  async stop(run: TrackedRun): Promise<void> {
    if (run.served) return run.served.stop();
    const { ref, state } = run.fed ? run : await this.history.catchUp(run.ref);
    if (isLive(state.status)) await this.carryOn(ref, this.runner.request(cancelRun, ref));
  }

  /** Lets a paused agent go on, or an interrupted run. */
  async resume({ ref, served }: TrackedRun): Promise<void> {
    if (served) return served.resume();
    const run = await this.history.catchUp(ref);
    if (run.status === "interrupted" || !run.state.isPaused) return this.continueFrom(run, "interrupted");
    await this.carryOn(ref, this.runner.request(resumeRun, ref));
  }

  /** Continues a run that still has this status, and answers none of its questions. */
  async continueFrom({ ref }: TrackedRun, expected: "interrupted" | "waiting"): Promise<void> {
    const { status } = await this.history.catchUp(ref);
    if (status === expected) await this.carryOn(ref, this.runner.request(advanceRun, ref));
  }

  /** False when the agent has yet to hear it. */
  async tell({ ref, served }: TrackedRun, action: ControlAction, message: string): Promise<boolean> {
    if (served) return served.tell(action, message);
    const result = await this.advance(this.runner.request(controlRun, { ...ref, action, message }));
    if (result) await this.history.catchUp(ref);
    return result !== null;
  }

  async decide({ ref, served }: TrackedRun, reply: Reply): Promise<void> {
    const { approvalId } = reply;
    if (this.deciding.has(approvalId)) return;
    this.deciding.add(approvalId);
    try {
      if (served) return await served.decide(reply);
      const run = await this.history.catchUp(ref);
      const { state } = run;
      const question = state.pendingApprovals.find(({ id }) => id === approvalId);
      if (question) return await this.answer(run, question, reply);
      const earlier = state.approvals.get(approvalId)?.decision;
      const reason = earlier ? `This request was already ${earlier}` : "This run has already ended";
      void vscode.window.showInformationMessage(`${reason}, so your answer changed nothing.`);
    } finally {
      this.deciding.delete(approvalId);
    }
  }

  private async answer(run: TrackedRun, question: ApprovalState, reply: Reply): Promise<void> {
    const { approvalId, decision, comment, edits = {} } = reply;
    const refuse = (reason: string): void => {
      run.refusals.set(approvalId, reason);
      this.runs.notify();
    };
    const form = decision === "approved" ? readForm(question, edits) : {};
    if ("problem" in form) return refuse(form.problem);
    run.refusals.delete(approvalId);
    const params = { root: run.ref.root, approvalId, decision, comment, values: form.values };
    try {
      await this.carryOn(run.ref, this.runner.request(decideApproval, params));
    } catch (error) {
      if (!this.runner.isRunning || !run.state.pendingApprovals.includes(question)) throw error;
      refuse(messageOf(error));
    }
  }

  /** Another process may be the one that does the work, and then no events come. */
  private async carryOn(ref: RunRef, request: Promise<RunResult>): Promise<void> {
    await this.advance(request);
    await this.history.catchUp(ref);
  }

  private async advance<Result>(request: Promise<Result>): Promise<Result> {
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
