import type { ReactNode } from "react";
import { STATUSES } from "../protocol/statuses.ts";
import { MockTag, StatusIcon } from "./icons.tsx";
import type { ShownRun } from "./shown-run.ts";

export function RunBadge({ run }: { run: ShownRun }): ReactNode {
  return (
    <span className="run-badge" role="status">
      <StatusIcon status={run.status} />
      <span className="run-status">{STATUSES[run.status].label}</span>
      {run.state.mockModel && <MockTag />}
    </span>
  );
}
