import * as vscode from "vscode";
import { QUESTIONS } from "../../protocol/questions.ts";
import type { ApprovalState } from "../../protocol/run-state.ts";
import { STATUSES } from "../../protocol/statuses.ts";
import { showFailure, withoutLinks } from "../messages.ts";
import type { PlaygroundView } from "../playground/playground-view.ts";
import type { RunControl } from "./run-control.ts";
import type { RunList } from "./run-list.ts";
import type { TraceView } from "./trace-view.ts";
import type { TrackedRun } from "./tracked-run.ts";

/** The editor cuts a longer notification, and nobody should approve what they could not read. */
const LONGEST_QUESTION = 600;

interface Parts {
  runs: RunList;
  control: RunControl;
  trace: TraceView;
  playground: PlaygroundView;
}

function nameOf({ workflow, state }: TrackedRun): string {
  return state.mockModel ? `${workflow} (mock model)` : workflow;
}

/** Values to fill in or to check, and terms to read first, are only in the panel. */
function fitsANotification({ form, kind, approvers, message }: ApprovalState): boolean {
  return form === undefined && kind !== "repeat" && !approvers && message.length <= LONGEST_QUESTION;
}

async function askAbout(run: TrackedRun, approval: ApprovalState, { control, trace }: Parts): Promise<void> {
  const { heading, approve, reject } = QUESTIONS[approval.kind];
  const readable = approval.message.length <= LONGEST_QUESTION;
  const question = `${nameOf(run)} ${heading}${readable ? `: ${approval.message}` : "."}`;
  const answers = fitsANotification(approval) ? [approve, reject] : [];
  const answer = await vscode.window.showInformationMessage(withoutLinks(question), ...answers, "Show Trace");
  if (answer === undefined) return;
  await trace.reveal({ focus: answer === "Show Trace", run });
  if (answer !== "Show Trace")
    await control.decide(run, {
      approvalId: approval.id,
      decision: answer === approve ? "approved" : "rejected",
    });
}

function showInStatusBar(item: vscode.StatusBarItem, live: TrackedRun[]): void {
  const waiting = live.filter((run) => run.state.pendingApprovals.length > 0);
  const named = waiting.length > 0 ? waiting : live;
  const [first] = named;
  if (!first) return item.hide();
  const subject = named.length === 1 ? nameOf(first) : `${named.length} runs`;
  const [question] = first.state.pendingApprovals;
  const wording = question && QUESTIONS[question.kind];
  item.text = wording
    ? `$(${wording.icon}) ${wording.status}: ${subject}`
    : named.every((run) => run.pausedBefore.length > 0)
      ? `$(${STATUSES.paused.icon}) ${STATUSES.paused.label}: ${subject}`
      : `$(loading~spin) Running ${subject}`;
  item.backgroundColor =
    waiting.length > 0 ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
  item.command =
    live.length === 1
      ? { command: "agentGraph.showTrace", title: "", arguments: [first.ref] }
      : "agentGraph.showRun";
  item.show();
}

/** Tells a user who is not looking at the trace or the playground that a run is live, or needs them. */
export function announceRuns(parts: Parts): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("agentGraph.runs", vscode.StatusBarAlignment.Left);
  item.name = "Agent Graph Runs";
  const asked = new WeakSet<ApprovalState>();
  return vscode.Disposable.from(
    item,
    parts.runs.onDidChangeStatus(() => {
      showInStatusBar(item, parts.runs.live);
      for (const run of parts.runs.live) {
        for (const approval of run.state.pendingApprovals.filter((pending) => !asked.has(pending))) {
          asked.add(approval);
          // A notification would cover the panel's own buttons, and cannot be withdrawn once they are used.
          if (!parts.trace.isShowing(run) && !parts.playground.isShowing(run))
            askAbout(run, approval, parts).catch(showFailure);
        }
      }
    }),
  );
}
