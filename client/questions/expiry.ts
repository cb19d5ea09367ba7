import * as vscode from "vscode";
import type { ApprovalState } from "../../protocol/run-state.ts";
import { showFailure } from "../editor/messages.ts";
import type { RunControl } from "../runs/run-control.ts";
import type { RunList } from "../runs/run-list.ts";

/** The clock is read again and again, since a timer stands still while the computer sleeps. */
const CHECK_MS = 500;

/** No process works on a waiting run, so nothing else would notice that its question has expired. */
export function continueExpiredRuns(runs: RunList, control: RunControl): vscode.Disposable {
  const handled = new WeakSet<ApprovalState>();
  const timer = setInterval(() => {
    for (const run of runs.live.filter(({ status }) => status === "waiting")) {
      const expired = run.state.pendingApprovals.filter(
        (approval) => (approval.expires_at ?? Infinity) <= Date.now() && !handled.has(approval),
      );
      for (const approval of expired) handled.add(approval);
      if (expired.length > 0) control.continueFrom(run, "waiting").catch(showFailure);
    }
  }, CHECK_MS);
  return new vscode.Disposable(() => clearInterval(timer));
}
