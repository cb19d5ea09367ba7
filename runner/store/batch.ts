import { toText } from "../../language/json.ts";
import type { EventOf, RunEvent } from "../../protocol/events.ts";
import type { RunState, RunStatus } from "../../protocol/run-state.ts";
import type { Masker } from "../secrets/mask.ts";
import type { Batch } from "./store.ts";

export function conversationOf({
  workflow,
  user,
  session,
}: Pick<EventOf<"run.started">, "workflow" | "user" | "session">): string {
  return JSON.stringify([workflow, user, session]);
}

/** By the batch's own last entry, since the run may have moved on while the batch waited its turn. */
function statusAfter(last: RunEvent | undefined): RunStatus {
  if (last?.type === "run.finished") return last.status;
  return last?.type === "run.waiting" ? "waiting" : "running";
}

export function batchOf(
  runId: string,
  events: RunEvent[],
  state: RunState,
  masker: Masker,
  durable: boolean,
): Batch {
  const json = JSON.stringify(events);
  const status = statusAfter(events.at(-1));
  const { started } = state;
  // A run that was given no session has its own id for one, and nothing can follow it there.
  const isTurn =
    status === "completed" && started && started.session !== runId && started.until === undefined;
  const safeText = (value: RunState["output"]): string => masker.text(toText(value), "credentials");
  return {
    events: json,
    maskedEvents: masker.findsIn(json)
      ? JSON.stringify(events.map((event) => masker.event(event, "credentials")))
      : undefined,
    asked: events.filter((event) => event.type === "approval.requested"),
    withdrawn:
      state.approvals.size === 0
        ? []
        : events.flatMap((event) =>
            event.type === "step.finished" && event.error?.code === "cancelled" ? event.key : [],
          ),
    status,
    mock: state.mockModel,
    turn: isTurn
      ? {
          conversation: conversationOf(started),
          input: safeText(started.input),
          output: safeText(state.output),
        }
      : undefined,
    durable,
  };
}
