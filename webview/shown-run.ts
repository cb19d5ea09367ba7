import { isLive, RunState, type RunStatus, type VisitState } from "../protocol/run-state.ts";
import type { ShownStatus } from "../protocol/statuses.ts";
import type { RunMessage } from "../protocol/webview.ts";

/** `state` is updated in place; the object around it is new after every message. */
export interface ShownRun {
  id: string;
  state: RunState;
  status: RunStatus;
  /** When its latest event happened. */
  updatedAt: number;
}

export function updateRun(before: ShownRun | undefined, message: RunMessage): ShownRun | undefined {
  if (message.id === undefined) return undefined;
  const { state, updatedAt } = before && message.continued ? before : { state: new RunState(), updatedAt: 0 };
  for (const event of message.events) state.apply(event);
  return {
    id: message.id,
    state,
    status: message.interrupted ? "interrupted" : state.status,
    updatedAt: message.events.at(-1)?.at ?? updatedAt,
  };
}

export function visitStatus(visit: VisitState, run: ShownRun): ShownStatus {
  const abandoned = isLive(visit.status) && !isLive(run.status);
  return abandoned || visit.error?.code === "cancelled" ? "cut-short" : visit.status;
}
