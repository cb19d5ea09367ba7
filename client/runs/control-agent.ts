import * as vscode from "vscode";
import type { ControlAction } from "../../protocol/events.ts";
import { CONTROLS } from "../../protocol/statuses.ts";
import { showBriefly } from "../editor/messages.ts";
import type { RunControl } from "./run-control.ts";
import type { TrackedRun } from "./tracked-run.ts";

/** The run that a command from the palette means. */
export async function chooseRun(candidates: TrackedRun[], ifNone: string): Promise<TrackedRun | undefined> {
  if (candidates.length === 0) throw new Error(ifNone);
  if (candidates.length === 1) return candidates[0];
  const items = candidates.map((run) => ({ label: run.workflow, description: run.ref.runId, run })).reverse();
  return (await vscode.window.showQuickPick(items, { placeHolder: "Choose a run" }))?.run;
}

function askGuidance({ workflow }: TrackedRun): Thenable<string | undefined> {
  return vscode.window.showInputBox({
    title: `Steer ${workflow}`,
    prompt: "The agent reads this before its next turn.",
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() === "" ? "Enter the guidance." : undefined),
  });
}

export async function controlAgent(
  control: RunControl,
  run: TrackedRun,
  action: ControlAction,
): Promise<void> {
  const message = action === "steer" ? await askGuidance(run) : "";
  if (message === undefined) return;
  if (await control.tell(run, action, message)) return;
  const { icon, label } = CONTROLS[action];
  showBriefly(icon, `${label} takes effect before the agent's next turn`);
}
