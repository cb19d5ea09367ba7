import type { RunError, RunEvent } from "../../protocol/events.ts";

const MOST_FRUITLESS_STARTS = 5;

function isProgress(event: RunEvent): boolean {
  if (event.type === "call.finished") return event.error?.code !== "cancelled";
  return event.type === "step.finished" || event.type === "run.waiting";
}

/** A service resumes runs by itself, so one that ends its process, as by its memory, would end every process in turn. */
export function stallError(past: RunEvent[]): RunError | undefined {
  const since = past.slice(past.findLastIndex(isProgress) + 1);
  if (since.filter(({ type }) => type === "run.resumed").length < MOST_FRUITLESS_STARTS) return undefined;
  return {
    code: "node_error",
    message: `The run was taken up ${MOST_FRUITLESS_STARTS} times, and each time its process stopped before it got any further. It may need more memory than a process has.`,
  };
}
