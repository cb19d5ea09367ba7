import { type RefObject, useLayoutEffect, useRef } from "react";

const SLACK = 8;

/**
 * Keeps a growing element scrolled to its end while `active`, unless the user has scrolled away.
 * The last `tail` pixels are not worth following.
 */
export function useStickToEnd(active: boolean, tail = 0): RefObject<HTMLDivElement | null> {
  const scroller = useRef<HTMLDivElement>(null);
  const lastEnd = useRef(0);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const end = Math.max(0, element.scrollHeight - element.clientHeight - tail);
    const following = element.scrollTop >= Math.min(lastEnd.current, end) - SLACK;
    if (active && following && element.scrollTop < end) element.scrollTop = end;
    lastEnd.current = end;
  });
  return scroller;
}
