import { type ReactNode, use } from "react";
import type { RunError } from "../../protocol/events.ts";
import { Button } from "../toolkit.ts";
import { Icon } from "./icons.tsx";
import { RunSender } from "./run-sender.ts";

export function Failure({ error, visit }: { error: RunError; visit?: string }): ReactNode {
  const send = use(RunSender);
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
  const send = use(RunSender);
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
