import * as vscode from "vscode";
import { STATUSES } from "../../protocol/statuses.ts";
import { requireTrust } from "../editor/trust.ts";
import type { RunHistory } from "./run-history.ts";
import type { TrackedRun } from "./tracked-run.ts";

export async function pickRun(
  history: RunHistory,
  purpose = "Choose a run to show its trace",
): Promise<TrackedRun | undefined> {
  if (!requireTrust()) return undefined;
  const items = (await history.recent()).map((run) => ({
    label: `$(${STATUSES[run.shownAs].icon}) ${run.workflow}`,
    description: [
      STATUSES[run.shownAs].label,
      new Date(run.started_at).toLocaleString(vscode.env.language),
      ...(run.mock ? ["mock model"] : []),
      run.run_id,
    ].join(" · "),
    run,
  }));
  const placeHolder = items.length === 0 ? "No workflow has run here yet" : purpose;
  const picked = await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true });
  return picked && history.load(picked.run);
}
