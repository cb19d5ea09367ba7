import * as vscode from "vscode";
import { QUESTIONS } from "../../protocol/questions.ts";
import type { ApprovalState } from "../../protocol/run-state.ts";
import { withoutLinks } from "../editor/escaping.ts";
import { showFailure } from "../editor/messages.ts";
import type { PlaygroundView } from "../playground/playground-view.ts";
import type { RunControl } from "../runs/run-control.ts";
import type { RunList } from "../runs/run-list.ts";
import type { TrackedRun } from "../runs/tracked-run.ts";
import type { TraceView } from "../trace/trace-view.ts";

/** The editor cuts a longer notification, and nobody should approve what they could not read. */
const LONGEST_QUESTION = 600;
const SHOW_TRACE = "Show Trace";

interface Parts {
  runs: RunList;
  control: RunControl;
  trace: TraceView;
  playground: PlaygroundView;
}

/** Values to fill in or to check, and terms to read first, are only in the panel. */
function fitsANotification({ form, kind, approvers, message }: ApprovalState): boolean {
  return form === undefined && kind !== "repeat" && !approvers && message.length <= LONGEST_QUESTION;
}

/** Gives the button that was pressed. */
function notify(run: TrackedRun, approval: ApprovalState): Thenable<string | undefined> {
  const { heading, approve, reject } = QUESTIONS[approval.kind];
  const readable = approval.message.length <= LONGEST_QUESTION;
  const question = `${run.label} ${heading}${readable ? `: ${approval.message}` : "."}`;
  const answers = fitsANotification(approval) ? [approve, reject] : [];
  return vscode.window.showInformationMessage(withoutLinks(question), ...answers, SHOW_TRACE);
}

/** Tells a user who is looking at neither the trace nor the playground that a run needs them. */
export function announceQuestions({ runs, control, trace, playground }: Parts): vscode.Disposable {
  const seen = new WeakSet<ApprovalState>();
  /** The questions whose notifications are open: one for each run, since a Map can ask a thousand. */
  const announced = new Map<TrackedRun, ApprovalState>();
  const isInView = (run: TrackedRun): boolean => trace.isShowing(run) || playground.isShowing(run);

  async function announce(run: TrackedRun, question: ApprovalState): Promise<void> {
    announced.set(run, question);
    const answer = await notify(run, question);
    if (announced.get(run) === question) announced.delete(run);
    if (answer === undefined) return;
    await trace.reveal({ focus: answer === SHOW_TRACE, run });
    if (answer === SHOW_TRACE) return;
    const decision = answer === QUESTIONS[question.kind].approve ? "approved" : "rejected";
    await control.decide(run, { approvalId: question.id, decision });
  }

  function announceNew(): void {
    for (const [run, question] of announced)
      if (!run.state.pendingApprovals.includes(question)) announced.delete(run);
    for (const run of runs.live) {
      const pending = run.state.pendingApprovals;
      const question = pending.find((one) => !seen.has(one));
      for (const one of pending) seen.add(one);
      if (!question || announced.has(run) || isInView(run)) continue;
      announce(run, question).catch(showFailure);
    }
  }

  /** A notification lies over the panel's own buttons. It cannot be withdrawn, only put away behind the bell. */
  function uncoverViews(): void {
    const inView = [...announced.keys()].filter(isInView);
    for (const run of inView) announced.delete(run);
    if (inView.length > 0) void vscode.commands.executeCommand("notifications.hideToasts");
  }

  return vscode.Disposable.from(runs.onDidChangeStatus(announceNew), runs.onDidChange(uncoverViews));
}
