import { type ReactNode, use, useState } from "react";
import type { Decision } from "../../protocol/events.ts";
import { QUESTIONS } from "../../protocol/questions.ts";
import type { OpenQuestion, QuestionsMessage } from "../../protocol/webview.ts";
import { Button, TextField } from "../toolkit.ts";
import { Form } from "./form.tsx";
import { Icon } from "./icons.tsx";
import { RunSender } from "./run-sender.ts";

function termsOf({ approvers, expires_at, kind }: OpenQuestion): string {
  const expiry = (at: number): string => {
    const isToday = new Date(at).toDateString() === new Date().toDateString();
    const time = new Date(at).toLocaleString(undefined, {
      dateStyle: isToday ? undefined : "medium",
      timeStyle: "medium",
    });
    return `Counts as ${kind === "input" ? "declined" : "rejected"} at ${time}.`;
  };
  return [approvers && `Only ${approvers.join(", ")} may decide.`, expires_at && expiry(expires_at)]
    .filter(Boolean)
    .join(" ");
}

function Question({ question }: { question: OpenQuestion }): ReactNode {
  const { id, kind, key, message, fields, refusal } = question;
  const { icon, heading, approve, reject } = QUESTIONS[kind];
  const send = use(RunSender);
  const [comment, setComment] = useState("");
  const [edits, setEdits] = useState<Record<number, string>>({});
  const decide = (decision: Decision, said = comment): void =>
    send({ type: "decide", approvalId: id, decision, comment: said, edits });
  const isPause = kind === "pause";
  const isEdited = kind === "tool" && Object.keys(edits).length > 0;
  const terms = termsOf(question);
  return (
    <section className="notice approval" data-status="waiting" data-kind={kind} role="alert">
      <h2>
        <Icon name={icon} /> {key} {heading}
      </h2>
      <pre>{message}</pre>
      {terms !== "" && <p className="terms">{terms}</p>}
      <Form fields={fields} edits={edits} onChange={setEdits} />
      <footer>
        {refusal !== undefined && (
          <p className="refusal">
            <Icon name="error" /> {refusal}
          </p>
        )}
        <div className="notice-actions">
          <Button onClick={() => decide("approved", isPause ? "" : comment)}>
            {isEdited ? "Approve Edited" : approve}
          </Button>
          {isPause && (
            <Button
              appearance="secondary"
              disabled={comment.trim() === ""}
              onClick={() => decide("approved")}
            >
              Steer
            </Button>
          )}
          <Button appearance="secondary" onClick={() => decide("rejected")}>
            {reject}
          </Button>
          <TextField
            label={isPause ? "Guidance, to steer with" : "Comment (optional)"}
            onChange={setComment}
          />
        </div>
      </footer>
    </section>
  );
}

export function Questions({ asked: { questions, more } }: { asked: QuestionsMessage }): ReactNode {
  return (
    <>
      {questions.map((question) => (
        <Question key={question.id} question={question} />
      ))}
      {more > 0 && <p className="muted">{more} more will show as these are answered.</p>}
    </>
  );
}
