import { type KeyboardEvent, type ReactNode, useState } from "react";
import { useStickToEnd } from "../components/use-stick-to-end.ts";
import { send } from "../host.ts";
import { RowCells } from "./row-cells.tsx";
import type { Row } from "./rows.ts";
import { type Span, TimelineCell } from "./timeline.tsx";

/** As in `trace.css`. */
const ROW_HEIGHT = 22;
const SPARE_ROWS = 10;

export function revealRow({ key, visit, control, status, parent = key }: Row): void {
  if (status === "skipped") send({ type: "revealStep", step: key, focus: true });
  else send({ type: "revealVisit", key: visit?.key ?? control?.key ?? parent });
}

interface StepTableProps {
  rows: Row[];
  /** The run's time so far. */
  span: Span;
  selected: Row | undefined;
  onSelect: (key: string | undefined) => void;
  onToggle: (row: Row) => void;
}

/** Only the rows in sight exist, so a long trace costs no more to draw than a short one. */
export function StepTable({ rows, span, selected, onSelect, onToggle }: StepTableProps): ReactNode {
  const skipped = rows.length - 1 - rows.findLastIndex((row) => row.status !== "skipped");
  const scroller = useStickToEnd(selected === undefined, skipped * ROW_HEIGHT);
  const [scrollTop, setScrollTop] = useState(0);
  const first = Math.max(0, Math.min(Math.floor(scrollTop / ROW_HEIGHT), rows.length) - SPARE_ROWS);
  const inSight = rows.slice(first, first + Math.ceil(screen.height / ROW_HEIGHT) + 2 * SPARE_ROWS);
  const position = selected ? rows.indexOf(selected) : -1;

  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    if (event.key === "Escape") onSelect(undefined);
    if (event.key === "Enter" && selected) revealRow(selected);
    if (selected && event.key === { true: "ArrowLeft", false: "ArrowRight" }[String(selected.isOpen)]) {
      event.preventDefault();
      return onToggle(selected);
    }
    const index = {
      ArrowDown: position + 1,
      ArrowUp: position - 1,
      ArrowLeft: rows.findIndex(({ key }) => key === selected?.parent),
      Home: 0,
      End: rows.length - 1,
    }[event.key];
    if (index === undefined || !rows[index]) return;
    event.preventDefault();
    onSelect(rows[index].key);
    const table = event.currentTarget;
    // The heading covers one row's height at the top.
    const lowest = (index + 2) * ROW_HEIGHT - table.clientHeight;
    table.scrollTo({ top: Math.min(index * ROW_HEIGHT, Math.max(table.scrollTop, lowest)) });
  }

  return (
    <div
      ref={scroller}
      className="step-table"
      role="treegrid"
      aria-label="Steps"
      aria-rowcount={rows.length + 1}
      aria-activedescendant={selected && `row-${position}`}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onScroll={(event) => setScrollTop(event.currentTarget.scrollTop)}
    >
      <div className="step-row heading" role="row" aria-rowindex={1}>
        {["Step", "Status", "Time", "Tokens", "Timeline"].map((name) => (
          <span key={name} role="columnheader">
            {name}
          </span>
        ))}
      </div>
      <div role="rowgroup" style={{ height: rows.length * ROW_HEIGHT, paddingTop: first * ROW_HEIGHT }}>
        {inSight.map((row, offset) => (
          <div
            key={row.key}
            id={`row-${first + offset}`}
            className="step-row"
            role="row"
            aria-rowindex={first + offset + 2}
            aria-selected={row === selected}
            aria-level={row.depth + 1}
            aria-expanded={row.isOpen}
            onClick={() => onSelect(row.key)}
            onDoubleClick={() => revealRow(row)}
          >
            <RowCells row={row} onToggle={() => onToggle(row)} />
            <TimelineCell row={row} run={span} />
          </div>
        ))}
      </div>
    </div>
  );
}
