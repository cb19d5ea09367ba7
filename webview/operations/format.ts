import { formatShare } from "../../protocol/evaluation.ts";
import type { RolloutRecord, TrafficFigures } from "../../protocol/operations.ts";
import { formatCost, formatDuration } from "../../protocol/trace-text.ts";

const formatCount = (count: number): string => count.toLocaleString();

export const FORMATS: Record<keyof TrafficFigures, (value: number) => string> = {
  requests: formatCount,
  completed: formatCount,
  failed: formatCount,
  cancelled: formatCount,
  success_rate: formatShare,
  p50_ms: formatDuration,
  p95_ms: formatDuration,
  p99_ms: formatDuration,
  tokens: formatCount,
  cost: formatCost,
};

export function hasTraffic(figures: TrafficFigures): boolean {
  return Object.values(figures).some((value) => value !== 0 && value !== null);
}

/** A dash where there was nothing to measure, which a zero would hide. */
export function formatFigure(figures: TrafficFigures | undefined, name: keyof TrafficFigures): string {
  const value = figures && hasTraffic(figures) ? figures[name] : null;
  return value === null ? "–" : FORMATS[name](value);
}

/** With the date, unless it is today's. */
export function formatMoment(at: number | string, timeStyle: "short" | "medium" = "medium"): string {
  const date = new Date(at);
  const time = date.toLocaleTimeString(undefined, { timeStyle });
  if (date.toDateString() === new Date().toDateString()) return time;
  return `${date.toLocaleDateString(undefined, { month: "short", day: "numeric" })}, ${time}`;
}

export function formatServed({ version, canary }: Pick<RolloutRecord, "version" | "canary">): string {
  if (version === null) return "not served";
  return canary ? `v${version}, and v${canary.version} for ${canary.weight}%` : `v${version} for all`;
}

/** The service's own users, such as the static token's, have a prefix that no JWT's can. */
export function formatUser(user: string): string {
  return user.replace(/^agentgraph:(.*)/, "($1)");
}
