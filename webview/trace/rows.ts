import type { Json } from "../../protocol/events.ts";
import type { ShownStatus } from "../../protocol/statuses.ts";
import { leadingStatus, type ShownRun, visitStatus } from "../run/shown-run.ts";
import { type Branch, REPEATS } from "../run/visit-tree.ts";

export interface Row extends Branch {
  status: ShownStatus;
  depth: number;
  /** The row that it is under. */
  parent?: string;
  /** Absent when nothing is under it. */
  isOpen?: boolean;
}

function statusOf({ visit, children }: Branch, run: ShownRun): ShownStatus {
  if (visit) return visitStatus(visit, run);
  return children.map((child) => statusOf(child, run)).reduce(leadingStatus, "completed");
}

/** Items and rounds can be many, so they start closed unless one of them is where the run failed. */
function startsOpen({ visit }: Branch, status: ShownStatus): boolean {
  return status === "failed" || (visit !== undefined && !REPEATS.has(visit.kind));
}

/** The visits in sight, in the order that they started, then those about to, then the steps that never ran. `opened` holds the user's choices. */
export function rowsOf(run: ShownRun, opened: ReadonlyMap<string, boolean> = new Map()): Row[] {
  const rows: Row[] = [];
  const list = (branches: Branch[], depth: number, parent?: string): void => {
    for (const branch of branches) {
      const { key, label, visit, control, children } = branch;
      const status = statusOf(branch, run);
      const isOpen = children.length > 0 ? (opened.get(key) ?? startsOpen(branch, status)) : undefined;
      rows.push({ key, label, visit, control, children, status, depth, parent, isOpen });
      if (isOpen) list(children, depth + 1, key);
    }
  };
  list(run.tree.roots, 0);
  for (const key of run.pausedBefore)
    if (!run.state.visits.has(key)) rows.push({ key, label: key, status: "paused", depth: 0, children: [] });
  for (const key of run.state.skipped)
    rows.push({ key, label: key, status: "skipped", depth: 0, children: [] });
  return rows;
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
