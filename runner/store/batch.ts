import type { EventOf, RunEvent, Turn } from "../../protocol/events.ts";
import type { RunStatus } from "../../protocol/run-state.ts";
import type { Journal } from "../engine/journal.ts";
import { turnsOf } from "../engine/memory.ts";
import type { Terms } from "./requests.ts";

/** All of it is written, or none. */
export interface Batch {
  /** A JSON list of events. */
  events: string;
  /** The same with the credentials hidden, if they held any. The trace then stays safe after a key is changed. */
  maskedEvents?: string;
  asked: { id: string; key: string; question: Terms }[];
  /** The steps that are over, and whose questions can no longer be answered. */
  withdrawn: string[];
  status: RunStatus;
  mock: boolean;
  /** For a run of the service. */
  served?: { user: string; session: string; version?: number };
  turns: { conversation: string; turn: Turn }[];
  durable: boolean;
  /** The run is left for a worker. */
  isHandedOver?: boolean;
}

export function conversationOf(
  { workflow, user, session }: Pick<EventOf<"run.started">, "workflow" | "user" | "session">,
  key: string,
): string {
  return JSON.stringify([workflow, user, session, key]);
}

/** What the conversations of one session start with, whatever their memory key. */
export function sessionPrefix(session: Parameters<typeof conversationOf>[0]): string {
  return conversationOf(session, "").slice(0, -'""]'.length);
}

/** By the batch's own last entry, since the run may have moved on while the batch waited its turn. */
function statusAfter(last: RunEvent | undefined): RunStatus {
  if (last?.type === "run.finished") return last.status;
  return last?.type === "run.waiting" ? "waiting" : "running";
}

function turnsToKeep(runId: string, { state, remembered, masker }: Journal): Batch["turns"] {
  const { started } = state;
  // A run that was given no session has its own id for one, and nothing can follow it there.
  // A fork is another try at a turn that the conversation has had.
  if (!started || started.fork || started.session === runId || started.until !== undefined) return [];
  return Array.from(turnsOf(state, remembered), ([key, turn]) => ({
    conversation: conversationOf(started, key),
    turn: masker.value(turn, "credentials"),
  }));
}

export function batchOf(runId: string, events: RunEvent[], journal: Journal, durable: boolean): Batch {
  const { state, masker } = journal;
  const json = JSON.stringify(events);
  const status = statusAfter(events.at(-1));
  const isCancelled = (event: RunEvent): event is EventOf<"step.finished"> =>
    event.type === "step.finished" && event.error?.code === "cancelled";
  return {
    events: json,
    maskedEvents: masker.findsIn(json)
      ? JSON.stringify(events.map((event) => masker.event(event, "credentials")))
      : undefined,
    asked: events
      .filter((event) => event.type === "approval.requested")
      .filter(({ reused }) => !reused)
      .map(({ id, key, kind, form, values, expires_at, approvers }) => ({
        id,
        key,
        question: { kind, form, values, expires_at, approvers },
      })),
    withdrawn: state.approvals.size === 0 ? [] : events.filter(isCancelled).map(({ key }) => key),
    status,
    mock: state.mockModel,
    served: state.started?.teams && state.started,
    turns: status === "completed" ? turnsToKeep(runId, journal) : [],
    durable,
  };
}
