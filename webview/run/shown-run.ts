import { isLive, RunState, type RunStatus, type VisitState } from "../../protocol/run-state.ts";
import type { ShownStatus } from "../../protocol/statuses.ts";
import type { RunMessage } from "../../protocol/webview.ts";
import { AgentLogs } from "./agent-logs.ts";
import { VisitTree } from "./visit-tree.ts";

/** `state`, `tree` and `agents` are updated in place; the object around them is new after every message. */
export interface ShownRun {
  id: string;
  state: RunState;
  tree: VisitTree;
  agents: AgentLogs;
  status: RunStatus;
  /** The keys of the visits that the debugger has stopped before. */
  pausedBefore: string[];
  /** When its latest event happened. */
  updatedAt: number;
}

export function updateRun(before: ShownRun | undefined, message: RunMessage): ShownRun | undefined {
  if (message.id === undefined) return undefined;
  const { state, tree, agents, updatedAt } =
    before && message.continued
      ? before
      : { state: new RunState(), tree: new VisitTree(), agents: new AgentLogs(), updatedAt: 0 };
  for (const event of message.events) {
    state.apply(event);
    tree.apply(event, state);
    agents.apply(event, state);
  }
  return {
    id: message.id,
    state,
    tree,
    agents,
    status: message.interrupted ? "interrupted" : state.status,
    pausedBefore: message.pausedBefore ?? [],
    updatedAt: message.events.at(-1)?.at ?? updatedAt,
  };
}

export function visitStatus(visit: VisitState, run: ShownRun): ShownStatus {
  const abandoned = isLive(visit.status) && !isLive(run.status);
  return abandoned || visit.error?.code === "cancelled" ? "cut-short" : visit.status;
}

const MOST_TELLING_FIRST: ShownStatus[] = [
  "waiting",
  "running",
  "failed",
  "cut-short",
  "completed",
  "skipped",
];

/** The status to show for two visits that are drawn as one. */
export function leadingStatus(one: ShownStatus, other: ShownStatus): ShownStatus {
  return MOST_TELLING_FIRST.indexOf(one) < MOST_TELLING_FIRST.indexOf(other) ? one : other;
}
