import { valueAt } from "../language/json.ts";
import { isInside } from "../language/project/load.ts";
import type { PendingApproval, RunResult } from "../protocol/results.ts";
import { harmless, print, printProgress, shownPath } from "./output.ts";

/** A run's output, and for each open question the commands that answer it. */
export function printResult({ run_id, status, output, approvals, mock }: RunResult, root: string): void {
  if (mock)
    printProgress(
      'The mock model answered. To use a real one, define an AgentModel, or write "model: provider/name".',
    );
  if (status === "completed" || output !== null)
    print(harmless(typeof output === "string" ? output : JSON.stringify(output, null, 2), process.stdout));
  const where = isInside(root, process.cwd())
    ? ""
    : ` --project ${JSON.stringify(shownPath(root)).replace(/^"([\w./-]+)"$/, "$1")}`;
  for (const approval of approvals) {
    const commands = answersTo(approval, run_id).map((command) => `  agentgraph ${command}${where}`);
    print(
      [
        `"${approval.step}" ${approval.kind === "pause" ? "waits" : "asks"}: ${harmless(approval.message.trimEnd(), process.stdout)}`,
        ...commands,
      ].join("\n"),
    );
  }
}

function answersTo({ id, kind, form }: PendingApproval, runId: string): string[] {
  if (kind === "pause") return [`resume ${runId}`, `steer ${runId} "…"`, `abort ${runId}`];
  const fields = Object.keys(valueAt(form, ["properties"]) ?? {}).map(
    (field) => `${JSON.stringify(field).replaceAll("'", "")}: …`,
  );
  const filled = `approve ${id} ${kind === "input" ? '--comment "…"' : `--values '{${fields.join(", ")}}'`}`;
  return [
    ...(form === undefined || kind === "tool" ? [`approve ${id}`] : []),
    ...(fields.length > 0 ? [filled] : []),
    `reject ${id}`,
  ];
}
