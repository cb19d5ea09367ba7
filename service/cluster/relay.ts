/** Carries a caller's events from a worker to the process that has the caller's connection. */
import { randomBytes } from "node:crypto";
import type { CallerEvent } from "../views.ts";

/** Even with every character escaped, a piece fits in one notification. */
const PIECE = /[^]{1,1000}/gu;

export interface Relayed {
  /** One worker's stretch of work on the run. */
  stretch: string;
  place: number;
  event: CallerEvent;
}

export function numbering(send: (relayed: Relayed) => void): (event: CallerEvent) => void {
  const stretch = randomBytes(4).toString("hex");
  let place = 0;
  return (whole) => {
    const pieces =
      whole.type === "text.delta" ? whole.text.match(PIECE)?.map((text) => ({ ...whole, text })) : [whole];
    for (const event of pieces ?? []) send({ stretch, place: place++, event });
  };
}

/** Text with a hole in it, or begun again by another worker, is never passed on as if it were whole. */
export function inOrder(send: (event: CallerEvent) => void): (relayed: Relayed) => void {
  let last: Relayed | undefined;
  let hasText = false;
  let hasHole = false;
  return (relayed) => {
    const { stretch, place, event } = relayed;
    if (stretch !== last?.stretch || place !== last.place + 1) {
      if (hasText) send({ type: "text.reset" });
      hasText = false;
      hasHole = place > 0;
    }
    last = relayed;
    if (event.type !== "text.delta") hasHole = false;
    if (hasHole) return;
    if (event.type === "text.delta" || event.type === "text.reset") hasText = event.type === "text.delta";
    send(event);
  };
}
