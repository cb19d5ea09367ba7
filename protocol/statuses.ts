import type { ControlAction } from "./events.ts";
import type { RunStatus } from "./run-state.ts";

/** `cut-short`: the run ended, or was interrupted, while the step was at work. `paused`: by the debugger. */
export type ShownStatus = RunStatus | "skipped" | "cut-short" | "paused";

/** How the editor names each status, and its codicon. */
export const STATUSES: Record<ShownStatus, { icon: string; label: string }> = {
  running: { icon: "loading", label: "Running" },
  paused: { icon: "debug-stackframe", label: "Paused" },
  waiting: { icon: "debug-pause", label: "Waiting" },
  completed: { icon: "pass-filled", label: "Completed" },
  failed: { icon: "error", label: "Failed" },
  cancelled: { icon: "stop-circle", label: "Stopped" },
  interrupted: { icon: "debug-disconnect", label: "Interrupted" },
  skipped: { icon: "debug-step-over", label: "Skipped" },
  "cut-short": { icon: "circle-slash", label: "Cut short" },
};

/** A run is paused while the debugger holds any of its branches. */
export function shownStatus(status: RunStatus, pausedBefore: string[]): ShownStatus {
  return status === "running" && pausedBefore.length > 0 ? "paused" : status;
}

/** The same for what can be done to an agent between its turns. */
export const CONTROLS: Record<ControlAction, { icon: string; label: string; done: string }> = {
  pause: { icon: "debug-pause", label: "Pause", done: "Paused" },
  steer: { icon: "compass", label: "Steer", done: "Steered" },
  abort: { icon: "circle-slash", label: "Abort", done: "Aborted" },
};
