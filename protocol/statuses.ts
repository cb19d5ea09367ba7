import type { ControlAction } from "./events.ts";
import type { RunStatus } from "./run-state.ts";

/** `cut-short`: the run ended, or was interrupted, while the step was at work. */
export type ShownStatus = RunStatus | "skipped" | "cut-short";

/** How the editor names each status, and its codicon. */
export const STATUSES: Record<ShownStatus, { icon: string; label: string }> = {
  running: { icon: "loading", label: "Running" },
  waiting: { icon: "debug-pause", label: "Waiting" },
  completed: { icon: "pass-filled", label: "Completed" },
  failed: { icon: "error", label: "Failed" },
  cancelled: { icon: "stop-circle", label: "Stopped" },
  interrupted: { icon: "debug-disconnect", label: "Interrupted" },
  skipped: { icon: "debug-step-over", label: "Skipped" },
  "cut-short": { icon: "circle-slash", label: "Cut short" },
};

/** The same for what can be done to an agent between its turns. */
export const CONTROLS: Record<ControlAction, { icon: string; label: string; done: string }> = {
  pause: { icon: "debug-pause", label: "Pause", done: "Paused" },
  steer: { icon: "compass", label: "Steer", done: "Steered" },
  abort: { icon: "circle-slash", label: "Abort", done: "Aborted" },
};
