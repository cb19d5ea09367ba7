import { useEffect, useState } from "react";
import type { ToView } from "../protocol/webview.ts";
import { listen } from "./host.ts";

type Message<Type> = Extract<ToView, { type: Type }>;

export function useLatest<Type extends ToView["type"]>(type: Type): Message<Type> | undefined {
  const [latest, setLatest] = useState<Message<Type>>();
  useEffect(() => listen(type, setLatest), [type]);
  return latest;
}

/** What the messages so far add up to. However fast they come, it is drawn once a frame. */
export function useFolded<Type extends ToView["type"], Sum>(
  type: Type,
  fold: (before: Sum | undefined, message: Message<Type>) => Sum | undefined,
): Sum | undefined {
  const [drawn, draw] = useState<Sum>();
  useEffect(() => {
    let sum: Sum | undefined;
    let frame = 0;
    return listen(type, (message) => {
      sum = fold(sum, message);
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(() => draw(sum));
    });
  }, [type, fold]);
  return drawn;
}
