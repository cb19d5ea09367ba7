import * as vscode from "vscode";
import { type ListedWorkflow, workflowList } from "../../protocol/starter.ts";
import { type ShownStatus, STATUSES } from "../../protocol/statuses.ts";
import type { LanguageService } from "../language-service.ts";
import type { RunHistory, StoredRun } from "../runs/run-history.ts";
import type { RunList } from "../runs/run-list.ts";
import { ListView } from "./list-view.ts";

/** The command line adds runs too, and tells no one. */
const POLL_MS = 2000;
const COLOURS: Partial<Record<ShownStatus, string>> = {
  completed: "testing.iconPassed",
  failed: "testing.iconFailed",
  waiting: "testing.iconQueued",
  paused: "testing.iconQueued",
};

/** A row is a `WorkflowRef`, which is what the commands in its menu take. */
type WorkflowRow = ListedWorkflow & { isLive: boolean };

function workflowItem({ uri, name, description, enabled, line, isLive }: WorkflowRow): vscode.TreeItem {
  const file = vscode.Uri.parse(uri);
  const path = vscode.workspace.asRelativePath(file);
  const selection = new vscode.Range(line, 0, line, 0);
  const [label, beside] = [name || "(no name)", enabled ? path : `disabled · ${path}`];
  return {
    label,
    description: beside,
    accessibilityInformation: { label: `${label}, ${beside}` },
    tooltip: [description, `${path}:${line + 1}`].filter(Boolean).join("\n"),
    iconPath: new vscode.ThemeIcon(enabled ? "hubot" : "circle-slash"),
    // Gives the row the colour and the count of its file's problems.
    resourceUri: file,
    contextValue: isLive ? "live" : enabled ? "enabled" : "disabled",
    command: { title: "Open", command: "vscode.open", arguments: [file, { selection }] },
  };
}

function runItem(run: StoredRun): vscode.TreeItem {
  const { icon, label } = STATUSES[run.shownAs];
  const started = new Date(run.started_at);
  const isToday = started.toDateString() === new Date().toDateString();
  const time = started.toLocaleString(vscode.env.language, {
    dateStyle: isToday ? undefined : "short",
    timeStyle: "short",
  });
  const colour = COLOURS[run.shownAs];
  const mock = run.mock ? ["mock model"] : [];
  return {
    id: run.run_id,
    label: run.workflow,
    description: [time, ...mock].join(" · "),
    tooltip: [label, started.toLocaleString(vscode.env.language), ...mock, run.run_id].join(" · "),
    accessibilityInformation: { label: [run.workflow, label, time, ...mock].join(", ") },
    iconPath: new vscode.ThemeIcon(
      run.shownAs === "running" ? `${icon}~spin` : icon,
      colour === undefined ? undefined : new vscode.ThemeColor(colour),
    ),
    command: { title: "Show Trace", command: "agentGraph.openRun", arguments: [run] },
  };
}

export function registerSideView({
  language,
  runs,
  history,
}: {
  language: LanguageService;
  runs: RunList;
  history: RunHistory;
}): vscode.Disposable {
  const workflows = new ListView<WorkflowRow>("workflows", {
    async rows() {
      return (await language.request(workflowList, {}))
        .map((row) => ({ ...row, isLive: runs.live.some((run) => run.isOf(row.uri, row.name)) }))
        .sort((one, other) => one.name.localeCompare(other.name));
    },
    itemOf: workflowItem,
  });
  const stored = new ListView<StoredRun>("runs", {
    rows: () => history.recent(),
    itemOf: runItem,
  });
  const poller = setInterval(() => stored.refresh(), POLL_MS);
  return vscode.Disposable.from(
    workflows,
    stored,
    language.onDidChange(() => workflows.refresh()),
    runs.onDidChangeStatus(() => {
      workflows.refresh();
      stored.refresh();
    }),
    { dispose: () => clearInterval(poller) },
  );
}
