import { type ReactNode, useMemo, useState } from "react";
import { isLive } from "../../protocol/run-state.ts";
import { formatDuration, formatUsage } from "../../protocol/trace-text.ts";
import { send } from "../host.ts";
import { Icon } from "../icons.tsx";
import { RunBadge } from "../run-badge.tsx";
import type { ShownRun } from "../shown-run.ts";
import { Button } from "../toolkit.ts";
import { useRun } from "../use-run.ts";
import { RunDetails, StepDetails } from "./details.tsx";
import { Approval, Failure, Interruption } from "./notices.tsx";
import { rowsOf } from "./rows.ts";
import { StepTable } from "./step-table.tsx";

const startRun = (): void => send({ type: "run" });

function Heading({ run }: { run: ShownRun }): ReactNode {
  const { started, usage, status } = run.state;
  const time = isLive(status) || !started ? [] : [formatDuration(run.updatedAt - started.at)];
  return (
    <header className="bar">
      <h1>{started?.workflow}</h1>
      <RunBadge run={run} />
      <span className="bar-detail">
        {[...time, ...formatUsage(usage, false), `run ${run.id}`].join(" · ")}
      </span>
      {isLive(status) ? (
        <Button appearance="icon" onClick={() => send({ type: "stop" })}>
          <Icon name="debug-stop" /> Stop
        </Button>
      ) : (
        <Button appearance="icon" onClick={startRun}>
          <Icon name="play" /> Run Again
        </Button>
      )}
    </header>
  );
}

function Trace({ run }: { run: ShownRun }): ReactNode {
  const [selectedKey, select] = useState<string>();
  const rows = useMemo(() => rowsOf(run), [run]);
  const selected = rows.find((row) => row.key === selectedKey);
  const { error, pendingApprovals } = run.state;
  return (
    <>
      <Heading run={run} />
      <div className="trace">
        <StepTable rows={rows} selected={selected} onSelect={select} />
        <div className="trace-side">
          <div className="notices">
            {run.status === "interrupted" && <Interruption />}
            {run.status === "failed" && error && !selected && <Failure error={error} />}
            {pendingApprovals.map((approval) => (
              <Approval key={approval.id} approval={approval} />
            ))}
          </div>
          {selected ? (
            <StepDetails key={selected.key} row={selected} onClose={() => select(undefined)} />
          ) : (
            <RunDetails run={run} rows={rows} />
          )}
        </div>
      </div>
    </>
  );
}

export function TraceView(): ReactNode {
  const run = useRun();
  if (run) return <Trace key={run.id} run={run} />;
  return (
    <div className="empty">
      Run a workflow to see its steps, its reply and its approvals here.
      <Button onClick={startRun}>Run Workflow</Button>
    </div>
  );
}
