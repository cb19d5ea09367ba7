import type { VisitState } from "../../protocol/run-state.ts";
import type { ShownStatus } from "../../protocol/statuses.ts";
import { type ShownRun, visitStatus } from "../shown-run.ts";
import type { Link } from "./diagram.ts";

export interface StepProgress {
  status: ShownStatus;
  /** Its visits, oldest first. None when it was skipped. */
  visits: VisitState[];
}

/** Where a run has been, by step. */
export type RunPath = Map<string, StepProgress>;

export function runPath(run: ShownRun | undefined): RunPath {
  const path: RunPath = new Map();
  if (!run) return path;
  for (const step of run.state.skipped) path.set(step, { status: "skipped", visits: [] });
  for (const visit of run.state.visits.values()) {
    const visits = path.get(visit.step)?.visits ?? [];
    visits.push(visit);
    path.set(visit.step, { status: visitStatus(visit, run), visits });
  }
  return path;
}

export function wasTaken({ from, to, signals }: Link, path: RunPath): boolean {
  const visits = path.get(from ?? to ?? "")?.visits ?? [];
  if (from === undefined) return visits.length > 0;
  return visits.some(({ signal }) => signal !== undefined && signals.includes(signal));
}

/** The step to keep in view: one that needs a person, else one at work, else one that ended the run. */
export function stepToWatch(run: ShownRun | undefined, path: RunPath): string | undefined {
  const having = (status: ShownStatus): string | undefined =>
    [...path].find(([, progress]) => progress.status === status)?.[0];
  return having("waiting") ?? having("running") ?? run?.state.error?.step;
}
