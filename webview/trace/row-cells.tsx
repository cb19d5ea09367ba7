import type { ReactNode } from "react";
import { CONTROLS, STATUSES } from "../../protocol/statuses.ts";
import { formatDuration } from "../../protocol/trace-text.ts";
import { Icon, StatusIcon } from "../components/icons.tsx";
import { REPEATS } from "../run/visit-tree.ts";
import type { Row } from "./rows.ts";

const INDENT = 14;

export function RowIcon({ row: { control, status } }: { row: Row }): ReactNode {
  if (!control) return <StatusIcon status={status} />;
  return (
    <span className="control-icon">
      <Icon name={CONTROLS[control.action].icon} />
    </span>
  );
}

function remarkOn({ visit, control, children: { length } }: Row): string | undefined {
  if (control) return `by ${control.by}`;
  const repeat = REPEATS.get(visit?.kind ?? "");
  if (repeat === undefined) return visit?.kind;
  return `${visit?.kind} · ${length.toLocaleString()} ${repeat}${length === 1 ? "" : "s"}`;
}

export function RowCells({ row, onToggle }: { row: Row; onToggle: () => void }): ReactNode {
  const { label, status, visit, control, depth, isOpen } = row;
  const signal = visit?.signal === undefined || visit.signal === "default" ? "" : ` → ${visit.signal}`;
  return (
    <>
      <span role="gridcell" style={{ paddingLeft: depth * INDENT }}>
        <span
          className="twistie"
          onClick={(event) => {
            if (isOpen === undefined) return;
            event.stopPropagation();
            onToggle();
          }}
          onDoubleClick={(event) => event.stopPropagation()}
        >
          {isOpen !== undefined && <Icon name={isOpen ? "chevron-down" : "chevron-right"} />}
        </span>
        <RowIcon row={row} /> {control ? CONTROLS[control.action].done : label}{" "}
        <span className="muted">{remarkOn(row)}</span>
      </span>
      <span role="gridcell" aria-colspan={control && 3}>
        {control ? control.message : STATUSES[status].label + signal}
      </span>
      {!control && <Costs visit={visit} />}
    </>
  );
}

function Costs({ visit }: Pick<Row, "visit">): ReactNode {
  return (
    <>
      <span role="gridcell">
        {visit?.reused ? "Reused" : visit?.durationMs !== undefined && formatDuration(visit.durationMs)}
      </span>
      <span role="gridcell" title={visit?.mockModel ? "Answered by the mock model" : undefined}>
        {visit?.mockModel && <Icon name="beaker" />} {visit?.usage.total_tokens || ""}
      </span>
    </>
  );
}
