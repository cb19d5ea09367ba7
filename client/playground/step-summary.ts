import { jsonStart } from "../../protocol/json-start.ts";
import type { VisitState } from "../../protocol/run-state.ts";
import { formatDuration, formatUsage } from "../../protocol/trace-text.ts";
import { shortened } from "../../protocol/shorten.ts";

const SHOWN_LENGTH = 60;

export interface StepVisits {
  /** The latest, unless an earlier item or call failed. */
  visit: VisitState;
  count: number;
  durationMs: number;
}

export function visitsByStep(visits: Iterable<VisitState>): Map<string, StepVisits> {
  const steps = new Map<string, StepVisits>();
  for (const visit of visits) {
    const known = steps.get(visit.step);
    steps.set(visit.step, {
      visit: known?.visit.status === "failed" && visit.parent !== undefined ? known.visit : visit,
      count: (known?.count ?? 0) + 1,
      durationMs: (known?.durationMs ?? 0) + (visit.durationMs ?? 0),
    });
  }
  return steps;
}

/** One line on what a step did. */
export function stepSummary({ visit, count, durationMs }: StepVisits, isRunLive: boolean): string {
  const { status, signal, error, result, usage, mockModel } = visit;
  if (status === "running" || status === "waiting") return isRunLive ? `${status}…` : "cut short";
  const outcome = (error?.message ?? jsonStart(result ?? null, SHOWN_LENGTH)).slice(0, SHOWN_LENGTH + 1);
  const time = `${formatDuration(durationMs)}${count > 1 ? ` in ${count.toLocaleString("en-US")} visits` : ""}`;
  const route = signal === undefined || signal === "default" ? "" : ` → ${signal}`;
  return [
    `${status === "failed" ? "✗" : "✓"} ${time}${route}`,
    ...(count > 1 ? [] : formatUsage(usage, false)),
    ...(mockModel ? ["mock model"] : []),
    ...(route !== "" && result === signal ? [] : [shortened(outcome, SHOWN_LENGTH)]),
  ]
    .join(" · ")
    .replaceAll(/[\s\p{Cc}]+/gu, " ");
}
