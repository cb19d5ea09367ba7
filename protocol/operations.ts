/** What the service tells its operators. The editor's Operations view reads it over HTTP. */
import type { RunStatus } from "./run-state.ts";

const MINUTE = 60_000;

/** The stretches of time that can be charted. Each is so many points, `step` milliseconds apart. */
export const WINDOWS = {
  "1h": { label: "hour", step: MINUTE, points: 60 },
  "6h": { label: "6 hours", step: 5 * MINUTE, points: 72 },
  "24h": { label: "24 hours", step: 15 * MINUTE, points: 96 },
  "7d": { label: "7 days", step: 120 * MINUTE, points: 84 },
} as const;

export type WindowName = keyof typeof WINDOWS;

export const WINDOW_NAMES = Object.keys(WINDOWS) as WindowName[];

export interface TrafficFigures {
  /** The runs that started. The next three count those that ended. */
  requests: number;
  completed: number;
  failed: number;
  cancelled: number;
  /** Of the completed and the failed. Like the percentiles, it is null where there are none. */
  success_rate: number | null;
  p50_ms: number | null;
  p95_ms: number | null;
  p99_ms: number | null;
  tokens: number;
  cost: number;
}

export interface Traffic {
  window: WindowName;
  total: TrafficFigures;
  /** One for each step of the window, the oldest first. `at` is its start, in epoch milliseconds. */
  points: (TrafficFigures & { at: number })[];
  versions: (TrafficFigures & { workflow: string; version: number })[];
}

/** What the service began to serve, and when. */
export interface RolloutRecord {
  workflow: string;
  at: number;
  /** Null when the workflow was dropped. */
  version: number | null;
  canary: { version: number; weight: number } | null;
}

export const ENDINGS = ["failed", "completed", "cancelled"] as const;

export type Ending = (typeof ENDINGS)[number];

/** A run in a list, with enough of it to tell a bad one. */
export interface RunGlance {
  run_id: string;
  workflow: string;
  version: number;
  user: string;
  status: RunStatus;
  started_at: string;
  /** The start of it, as text. */
  input: string;
  /** The same for the output or the error, once there is one. */
  outcome?: string;
  /** For an unfinished run that has an AutonomousAgent. */
  agent?: "free" | "paused";
}

export interface Activity {
  live: RunGlance[];
  /** There are more unfinished runs than are listed. */
  more_live: boolean;
  ended: RunGlance[];
}

export interface LogLine {
  at: number;
  text: string;
}
