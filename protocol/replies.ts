import type { RunState, VisitState } from "./run-state.ts";

const MOST_REPLIES = 8;

/** The replies to show until there is an output: those that are arriving, else the last that did. */
export function repliesOf({ visits }: RunState): VisitState[] {
  const replies = [...visits.values()].filter(({ streamed }) => streamed !== "");
  const arriving = replies.filter(({ status }) => status === "running");
  return arriving.length > 0 ? arriving.slice(0, MOST_REPLIES) : replies.slice(-1);
}
