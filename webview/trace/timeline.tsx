import type { ReactNode } from "react";
import { isLive, type VisitState } from "../../protocol/run-state.ts";
import { formatDuration } from "../../protocol/trace-text.ts";
import type { Row } from "./rows.ts";

/** In epoch milliseconds. */
export interface Span {
  start: number;
  end: number;
}

function spanOf(visits: VisitState[], run: Span): Span {
  return visits.reduce(
    ({ start, end }, { startedAt, durationMs = 0, status }) => ({
      start: Math.min(start, startedAt),
      end: Math.max(end, isLive(status) ? run.end : startedAt + durationMs),
    }),
    { start: run.end, end: run.start },
  );
}

/** When a row was at work, as a bar on the run's time. An item or a round spans its steps. */
export function TimelineCell({ row, run }: { row: Row; run: Span }): ReactNode {
  const visits = row.visit ? [row.visit] : row.children.flatMap(({ visit }) => visit ?? []);
  if (visits.length === 0) return <span role="gridcell" />;
  const { start, end } = spanOf(visits, run);
  const share = (time: number): string => `${(100 * time) / Math.max(1, run.end - run.start)}%`;
  const words = `From ${formatDuration(start - run.start)} to ${formatDuration(end - run.start)}`;
  return (
    <span role="gridcell" className="timeline" aria-label={words} title={words}>
      <span
        data-status={row.status}
        style={{ left: `min(${share(start - run.start)}, 100% - 2px)`, width: share(end - start) }}
      />
    </span>
  );
}
