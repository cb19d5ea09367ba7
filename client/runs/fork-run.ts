import * as vscode from "vscode";
import type { RunResult } from "../../protocol/results.ts";
import { STATUSES } from "../../protocol/statuses.ts";
import { requireTrust } from "../editor/trust.ts";
import type { LanguageService } from "../language-service.ts";
import type { TraceView } from "../trace/trace-view.ts";
import { chooseWorkflow } from "../workflows/choose-workflow.ts";
import { askSideEffects } from "./ask-side-effects.ts";
import { pickRun } from "./pick-run.ts";
import type { RunControl } from "./run-control.ts";
import type { RunHistory } from "./run-history.ts";
import type { RunList } from "./run-list.ts";
import { sourceOf } from "./source.ts";
import type { TrackedRun } from "./tracked-run.ts";

interface Parts {
  language: LanguageService;
  runs: RunList;
  history: RunHistory;
  control: RunControl;
  trace: TraceView;
}

/** What is left out is asked for. */
export interface ForkRequest {
  runId?: string;
  /** A step's id, or the key of one of its visits. */
  from?: string;
}

async function pickStep({ state, workflow }: TrackedRun): Promise<string | undefined> {
  const steps = Map.groupBy(state.visits.values(), ({ step }) => step);
  const items = Array.from(steps, ([step, visits]) => ({
    label: `$(${STATUSES[visits.at(-1)?.status ?? "completed"].icon}) ${step}`,
    description: [visits[0]?.kind, ...(visits.length > 1 ? [`${visits.length} visits`] : [])].join(" · "),
    step,
  }));
  const options = { title: `Fork ${workflow}`, placeHolder: "Choose the step to run again from" };
  return (await vscode.window.showQuickPick(items, options))?.step;
}

export async function forkRun(
  { language, runs, history, control, trace }: Parts,
  request: ForkRequest = {},
): Promise<RunResult | undefined> {
  if (!requireTrust()) return undefined;
  const run = runs.find(request.runId ?? "") ?? (await pickRun(history, "Choose a run to fork"));
  const from = run && (request.from ?? (await pickStep(run)));
  if (!run?.file || from === undefined) return undefined;
  const workflow = await chooseWorkflow(language, { uri: run.file.toString(), name: run.workflow });
  const allowSideEffects = workflow && (await askSideEffects(workflow));
  if (allowSideEffects === undefined) return undefined;
  const past = await run.served?.past();
  await trace.reveal({ focus: false });
  return control.fork({
    ...run.ref,
    from: [from],
    past,
    allowSideEffects,
    unsaved: sourceOf(run.file).unsaved,
  });
}
