import type { ReactNode } from "react";
import { shownStatus, STATUSES } from "../protocol/statuses.ts";
import { MockTag, StatusIcon } from "./icons.tsx";
import type { ShownRun } from "./shown-run.ts";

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
