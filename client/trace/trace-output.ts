import * as vscode from "vscode";
import type { RunList } from "../runs/run-list.ts";
import type { TrackedRun } from "../runs/tracked-run.ts";

export function printTraces(runs: RunList): vscode.Disposable {
  const channel = vscode.window.createOutputChannel("Agent Graph");
  const printed = new WeakSet<TrackedRun>();
  let last: TrackedRun | undefined;
  return vscode.Disposable.from(
    channel,
    runs.onDidTrace(({ run, lines }) => {
      if (last && last !== run) channel.appendLine("");
      // Runs can take turns, and their lines do not say whose they are.
      if (last !== run && printed.has(run)) channel.appendLine(`… ${run.workflow}  run ${run.ref.runId}`);
      channel.appendLine(lines.join("\n"));
      printed.add(run);
      last = run;
    }),
  );
}
