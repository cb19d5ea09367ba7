import * as vscode from "vscode";
import { QUESTIONS } from "../../protocol/questions.ts";
import { STATUSES } from "../../protocol/statuses.ts";
import type { RunList } from "./run-list.ts";
import type { TrackedRun } from "./tracked-run.ts";

function describe(item: vscode.StatusBarItem, live: TrackedRun[]): void {
  const waiting = live.filter((run) => run.state.pendingApprovals.length > 0);
  const named = waiting.length > 0 ? waiting : live;
  const [first] = named;
  if (!first) return item.hide();
  const subject = named.length === 1 ? first.label : `${named.length} runs`;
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

export function showRunsInStatusBar(runs: RunList): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("agentGraph.runs", vscode.StatusBarAlignment.Left);
  item.name = "Agent Graph Runs";
  return vscode.Disposable.from(
    item,
    runs.onDidChangeStatus(() => describe(item, runs.live)),
  );
}
