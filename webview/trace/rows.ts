import type { Json } from "../../protocol/events.ts";
import type { VisitState } from "../../protocol/run-state.ts";
import type { ShownStatus } from "../../protocol/statuses.ts";
import { type ShownRun, visitStatus } from "../shown-run.ts";

export interface Row {
  key: string;
  step: string;
  status: ShownStatus;
  /** Absent for a skipped step. */
  visit?: VisitState;
}

/** The visits in the order that they started, then the steps that never ran. */
export function rowsOf(run: ShownRun): Row[] {
  const { visits, skipped } = run.state;
  return [
    ...[...visits.values()].map((visit) => ({
      key: visit.key,
      step: visit.step,
      status: visitStatus(visit, run),
      visit,
    })),
    ...[...skipped].map((step): Row => ({ key: step, step, status: "skipped" })),
  ];
}

/** The replies to show until there is an output: all that are arriving, else the last that did. */
export function repliesOf(rows: Row[]): Row[] {
  const replies = rows.filter((row) => row.visit?.streamed);
  const arriving = replies.filter((row) => row.status === "running");
  return arriving.length > 0 ? arriving : replies.slice(-1);
}

function fieldOf(value: Json, name: string): Json | undefined {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? value[name] : undefined;
}

/** A request to a model as its messages, which read far better than their JSON. */
export function messagesOf(request: Json): { role: string; content: Json }[] | undefined {
  const messages = fieldOf(request, "messages");
  if (!Array.isArray(messages)) return undefined;
  return messages.map((message) => {
    const role = fieldOf(message, "role");
    return {
      role: typeof role === "string" ? role : "message",
      content: fieldOf(message, "content") ?? message,
    };
  });
}
