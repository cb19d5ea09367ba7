import * as vscode from "vscode";
import type { Json } from "../../protocol/events.ts";
import type { RunResult } from "../../protocol/results.ts";
import type { StartParams } from "../../protocol/runner.ts";
import { runWorkflow } from "../playground/run-workflow.ts";
import type { RunControl } from "../runs/run-control.ts";
import { sourceOf } from "../runs/source.ts";
import type { Workflow } from "../workflows/choose-workflow.ts";
import type { Debugging } from "./debugging.ts";

type Parts = Parameters<typeof runWorkflow>[0] & { control: RunControl; debugging: Debugging };

/** Opens the playground as Run does, but its runs start in a debug session. */
export function debugWorkflow(
  parts: Parts,
  workflow: Workflow,
  input: Json | undefined,
): Promise<RunResult | undefined> {
  // The text is read at each start, so that Restart has the latest edits.
  const start = ({ unsaved: _unsaved, ...params }: StartParams): Promise<RunResult | undefined> =>
    parts.debugging.launch(workflow.name, (debug) =>
      parts.control.start({ ...params, ...sourceOf(vscode.Uri.file(params.file)), debug }),
    );
  return runWorkflow(parts, workflow, { input, debug: start });
}
