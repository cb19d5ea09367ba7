import type { EventOf, RunEvent } from "../../protocol/events.ts";

/** One visit of an earlier run. */
export interface PastVisit {
  started: EventOf<"step.started">;
  /** Absent if it was cancelled, or is still under way. */
  finished?: EventOf<"step.finished">;
  /** Its own entries in order, with the start of each nested visit where that came. */
  events: RunEvent[];
  parent?: PastVisit;
  children: PastVisit[];
}

/** By key, in the order that they started. */
export function pastVisits(journal: readonly RunEvent[]): Map<string, PastVisit> {
  const visits = new Map<string, PastVisit>();
  const own = Map.groupBy(journal, (event) => ("key" in event ? event.key : undefined));
  const order = new Map(journal.map((event, index) => [event, index]));
  for (const started of journal) {
    if (started.type !== "step.started") continue;
    const events = own.get(started.key) ?? [];
    const end = events.find((event) => event.type === "step.finished");
    const parent = visits.get(started.parent ?? "");
    const finished = end?.error?.code === "cancelled" ? undefined : end;
    const visit: PastVisit = { started, finished, events, parent, children: [] };
    visits.set(started.key, visit);
    parent?.children.push(visit);
    parent?.events.push(started);
  }
  for (const { events } of visits.values())
    events.sort((one, other) => (order.get(one) ?? 0) - (order.get(other) ?? 0));
  return visits;
}
