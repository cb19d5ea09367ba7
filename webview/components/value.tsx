import { type ReactNode, useMemo, useState } from "react";
import type { Json } from "../../protocol/events.ts";
import { shortened } from "../../protocol/shorten.ts";

/** Laying out more text than this on every frame would stall the view. */
const SHOWN_LENGTH = 20_000;

interface ValueProps {
  title?: ReactNode;
  value: Json;
  /** It is still arriving, so its end matters more than its start. */
  streaming?: boolean;
}

/** Always plain text: what a user, a server or a model wrote is never markup. */
export function Value({ title, value, streaming = false }: ValueProps): ReactNode {
  const [whole, setWhole] = useState(false);
  const text = useMemo(() => (typeof value === "string" ? value : JSON.stringify(value, null, 2)), [value]);
  const cut = !whole && text.length > SHOWN_LENGTH;
  const part = (): string => (streaming ? `…${text.slice(-SHOWN_LENGTH)}` : shortened(text, SHOWN_LENGTH));
  return (
    <section className="value">
      {title !== undefined && <h2>{title}</h2>}
      <pre data-json={typeof value !== "string"} data-streaming={streaming}>
        {cut ? part() : text}
      </pre>
      {cut && !streaming && (
        <button type="button" className="link" onClick={() => setWhole(true)}>
          Show all {text.length.toLocaleString()} characters
        </button>
      )}
    </section>
  );
}
