import type { ReactNode } from "react";
import type { EventOf } from "../../protocol/events.ts";
import { CONTROLS } from "../../protocol/statuses.ts";
import { Value } from "../components/value.tsx";
import type { LogEntry } from "../run/agent-logs.ts";

export function Control({ control }: { control: EventOf<"agent.controlled"> }): ReactNode {
  const { action, by, turn, message } = control;
  return (
    <div className="turn" data-type="control">
      <Value title={`${CONTROLS[action].done} by ${by}, before turn ${turn}`} value={message} />
    </div>
  );
}

export function Turns({ entries }: { entries: LogEntry[] }): ReactNode {
  return entries.map((entry, index) => {
    if (entry.type === "agent.controlled") return <Control key={index} control={entry} />;
    return (
      <div key={index} className="turn" data-type={entry.type}>
        <Value
          title={entry.type === "turn" ? `Turn ${entry.number}` : "The supervisor's judge"}
          value={entry.text}
        />
        {entry.type === "turn" &&
          entry.calls.map((call, order) => (
            <pre key={order} className="turn-call">
              <strong>{call.name}</strong> {call.arguments}
            </pre>
          ))}
      </div>
    );
  });
}
