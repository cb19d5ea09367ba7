import type { ReactNode } from "react";
import { shownStatus, STATUSES } from "../../protocol/statuses.ts";
import type { ShownRun } from "../run/shown-run.ts";
import { MockTag, StatusIcon } from "./icons.tsx";

export function RunBadge({ run }: { run: ShownRun }): ReactNode {
  const status = shownStatus(run.status, run.pausedBefore);
  return (
    <span className="run-badge" role="status">
      <StatusIcon status={status} />
      <span className="run-status">{STATUSES[status].label}</span>
      {run.state.mockModel && <MockTag />}
    </span>
  );
}
