import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { ComposerMessage } from "../../protocol/playground.ts";
import { Form } from "../components/form.tsx";
import { Icon, IconButton } from "../components/icons.tsx";
import { send } from "../host.ts";
import { Button } from "../toolkit.ts";

function Chip(props: { icon: string; text: string; removal: string; onRemove: () => void }): ReactNode {
  return (
    <span className="chip">
      <Icon name={props.icon} /> <span title={props.text}>{props.text}</span>
      <IconButton icon="close" label={props.removal} onClick={props.onRemove} />
    </span>
  );
}

function Options({ composer }: { composer: ComposerMessage }): ReactNode {
  const { workflow, attachments, until, allowSideEffects } = composer;
  const writes = workflow?.writes.map((step) => `"${step}"`).join(", ");
  return (
    <>
      {until !== undefined && (
        <Chip
          icon="debug-continue"
          text={`Up to ${until}`}
          removal="Run the Whole Workflow"
          onRemove={() => send({ type: "runToEnd" })}
        />
      )}
      {composer.isDebugging && (
        <Chip
          icon="debug-alt"
          text="In the debugger"
          removal="Run Without Debugging"
          onRemove={() => send({ type: "stopDebugging" })}
        />
      )}
      {attachments.map((name, index) => (
        <Chip
          key={index}
          icon="file"
          text={name}
          removal={`Remove ${name}`}
          onRemove={() => send({ type: "detach", index })}
        />
      ))}
      {writes && (
        <div className="side-effects">
          <label>
            <input
              type="checkbox"
              role="switch"
              checked={allowSideEffects}
              aria-describedby="side-effects"
              onChange={({ target }) => send({ type: "allowSideEffects", allow: target.checked })}
            />
            Allow side effects
          </label>
          <p id="side-effects" className="terms">
            {allowSideEffects
              ? `Real changes are made by ${writes}.`
              : `A change by ${writes} fails the run.`}
          </p>
        </div>
      )}
    </>
  );
}

/** A message is cleared once it is sent. A form keeps its values, since the next run often changes just one. */
export function Composer({ composer }: { composer: ComposerMessage }): ReactNode {
  const { workflow, fields, isMessage, isBusy, refusal, offers } = composer;
  const [message, setMessage] = useState("");
  const [edits, setEdits] = useState<Record<number, string>>({});
  const sent = useRef<string>(undefined);
  const area = useRef<HTMLDivElement>(null);
  const [first] = fields;

  function offerLast(): void {
    if (isMessage && message === "") flushSync(() => setMessage(sent.current ?? first?.text ?? ""));
    const control = area.current?.querySelector<HTMLElement>("textarea, select");
    control?.focus();
    if (control instanceof HTMLTextAreaElement) control.select();
  }
  const onOffer = useEffectEvent(offerLast);
  useEffect(() => {
    if (offers > 0) queueMicrotask(onOffer);
  }, [offers]);

  // Edits go by position, so they cannot outlast a change to the list of fields.
  const labels = JSON.stringify(fields.map(({ label }) => label));
  const [editedLabels, setEditedLabels] = useState(labels);
  if (labels !== editedLabels) {
    setEditedLabels(labels);
    setEdits({});
  }

  function submit(): void {
    if (isBusy) return;
    const texts = isMessage ? [message] : fields.map(({ text }, index) => edits[index] ?? text);
    send({ type: "submit", texts });
    sent.current = message;
    setMessage("");
  }

  function onKeyDown(event: KeyboardEvent): void {
    const isSending = event.key === "Enter" && !event.shiftKey && event.target instanceof HTMLTextAreaElement;
    const isRecalling = event.key === "ArrowUp" && isMessage && message === "";
    if (event.nativeEvent.isComposing || !(isSending || isRecalling)) return;
    event.preventDefault();
    if (isSending) submit();
    else offerLast();
  }

  return (
    <section className="composer" aria-label="Next run">
      <div ref={area} className="composer-input" onKeyDown={onKeyDown}>
        {isMessage ? (
          <textarea
            aria-label="Message"
            placeholder={
              first?.description ||
              (first?.hint === "text" ? `Message ${workflow?.name}` : `Enter ${first?.hint}`)
            }
            value={message}
            onChange={({ target }) => setMessage(target.value)}
          />
        ) : (
          <Form fields={fields} edits={edits} onChange={setEdits} />
        )}
      </div>
      <Options composer={composer} />
      {refusal !== undefined && (
        <p className="refusal" role="alert">
          <Icon name="error" /> {refusal}
        </p>
      )}
      <footer>
        {workflow?.readsAttachments && (
          <IconButton icon="attach" label="Attach Files" onClick={() => send({ type: "attach" })} />
        )}
        <span className="bar-detail">Shift+Enter for a new line</span>
        <Button
          appearance={isBusy ? "secondary" : "primary"}
          onClick={isBusy ? () => send({ type: "cancel" }) : submit}
        >
          {isBusy ? "Cancel" : "Send"}
        </Button>
      </footer>
    </section>
  );
}
