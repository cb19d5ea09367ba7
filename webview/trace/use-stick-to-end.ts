import { type RefObject, useLayoutEffect, useRef } from "react";

const SLACK = 8;

/** Keeps a growing element scrolled to its end while `active`, unless the user has scrolled away. */
export function useStickToEnd(active: boolean): RefObject<HTMLDivElement | null> {
  const scroller = useRef<HTMLDivElement>(null);
  const lastEnd = useRef(0);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const end = element.scrollHeight - element.clientHeight;
    if (active && element.scrollTop >= Math.min(lastEnd.current, end) - SLACK) element.scrollTop = end;
    lastEnd.current = end;
  });
  return scroller;
}
