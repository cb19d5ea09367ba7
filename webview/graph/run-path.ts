import { toolId } from "../../protocol/outline.ts";
import { usesTools, type VisitState } from "../../protocol/run-state.ts";
import type { ShownStatus } from "../../protocol/statuses.ts";
import { leadingStatus, type ShownRun, visitStatus } from "../run/shown-run.ts";
import type { Link } from "./diagram.ts";

export interface StepProgress {
  status: ShownStatus;
  /** Its visits. None when it was skipped. */
  count: number;
  latest?: VisitState;
  /** The routes that any of them took. */
  signals: Set<string | undefined>;
}

/** Where a run has been, by `pathId`. A called workflow's steps are named `workflow/id`, which no node is. */
export type RunPath = Map<string, StepProgress>;

export function runPath(run: ShownRun | undefined): RunPath {
  const path: RunPath = new Map();
  if (!run) return path;
  const { skipped, visits } = run.state;
  for (const step of skipped) path.set(step, { status: "skipped", count: 0, signals: new Set() });
  for (const visit of visits.values()) {
    const parent = visits.get(visit.parent ?? "");
    const id = parent && usesTools(parent) ? toolId(parent.step, visit.tool ?? visit.step) : visit.step;
    const status = visitStatus(visit, run);
    const progress = path.get(id) ?? { status, count: 0, signals: new Set() };
    // A later round makes up for a failed one, but no item makes up for another.
    const isRedone = progress.status === "failed" && parent?.kind !== "Map";
    progress.status = isRedone ? status : leadingStatus(progress.status, status);
    progress.count++;
    progress.latest = visit;
    progress.signals.add(visit.signal);
    path.set(id, progress);
  }
  return path;
}

export function wasTaken({ from, to, signals }: Link, path: RunPath): boolean {
  const progress = path.get(from ?? to ?? "");
  if (!progress) return false;
  return from === undefined ? progress.count > 0 : signals.some((signal) => progress.signals.has(signal));
}

/** The step to keep in view: one that needs a person, else one at work, else one that ended the run. Never a tool, or a callee's. */
export function stepToWatch(run: ShownRun | undefined, path: RunPath): string | undefined {
  const having = (status: ShownStatus): string | undefined =>
    [...path].find(([id, progress]) => progress.status === status && !/[#/]/.test(id))?.[0];
  return having("waiting") ?? having("running") ?? run?.state.error?.step;
}
