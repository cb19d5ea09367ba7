import { type ReactNode, useState } from "react";
import type { Decision, RunError } from "../../protocol/events.ts";
import type { ApprovalState } from "../../protocol/run-state.ts";
import { send } from "../host.ts";
import { Icon } from "../icons.tsx";
import { Button, TextField } from "../toolkit.ts";

export function Approval({ approval }: { approval: ApprovalState }): ReactNode {
  const [comment, setComment] = useState("");
  const decide = (decision: Decision): void =>
    send({ type: "decide", approvalId: approval.id, decision, comment });
  return (
    <section className="notice approval" data-status="waiting" role="alert">
      <h2>
        <Icon name="person" /> {approval.step} needs your approval
      </h2>
      <pre>{approval.message}</pre>
      <div className="notice-actions">
        <Button onClick={() => decide("approved")}>Approve</Button>
        <Button appearance="secondary" onClick={() => decide("rejected")}>
          Reject
        </Button>
        <TextField label="Comment (optional)" onChange={setComment} />
      </div>
    </section>
  );
}

export function Failure({ error, visit }: { error: RunError; visit?: string }): ReactNode {
  return (
    <section className="notice failure" data-status="failed" role="alert">
      <h2>
        <Icon name="error" /> {error.step ?? "The run"} failed <span className="muted">{error.code}</span>
      </h2>
      <pre>{error.message}</pre>
      {error.file !== undefined && (
        <button type="button" className="link" onClick={() => send({ type: "revealError", visit })}>
          {error.file}:{error.line}
        </button>
      )}
    </section>
  );
}

export function Interruption(): ReactNode {
  return (
    <section className="notice" data-status="interrupted" role="alert">
      <h2>
        <Icon name="debug-disconnect" /> This run was interrupted
      </h2>
      <pre>Its process ended before it did. Resuming repeats no step that had finished.</pre>
      <div className="notice-actions">
        <Button onClick={() => send({ type: "resume" })}>Resume</Button>
      </div>
    </section>
  );
}
