import { type ReactNode, useEffect, useMemo, useState } from "react";
import type { ControlAction } from "../../protocol/events.ts";
import { isLive } from "../../protocol/run-state.ts";
import { CONTROLS } from "../../protocol/statuses.ts";
import { formatDuration, formatUsage } from "../../protocol/trace-text.ts";
import type { FromView, QuestionsMessage } from "../../protocol/webview.ts";
import { listen, send } from "../host.ts";
import { Icon } from "../icons.tsx";
import { RunBadge } from "../run-badge.tsx";
import type { ShownRun } from "../shown-run.ts";
import { Button } from "../toolkit.ts";
import { useRun } from "../use-run.ts";
import { RunDetails, StepDetails } from "./details.tsx";
import { Failure, Interruption } from "./notices.tsx";
import { Questions } from "./question.tsx";
import { type Row, rowsOf } from "./rows.ts";
import { StepTable } from "./step-table.tsx";

const ACTIONS: ControlAction[] = ["pause", "steer", "abort"];

function BarButton({ icon, label, message }: { icon: string; label: string; message: FromView }): ReactNode {
  return (
    <Button appearance="icon" label={label} onClick={() => send(message)}>
      <Icon name={icon} /> {label}
    </Button>
  );
}

function Heading({ run }: { run: ShownRun }): ReactNode {
  const { started, usage, status, liveAgents, isPaused } = run.state;
  // A paused agent's question has these buttons.
  const isControllable = isLive(run.status) && liveAgents.size > 0 && !isPaused;
  const time = isLive(status) || !started ? [] : [formatDuration(run.updatedAt - started.at)];
  return (
    <header className="bar">
      <h1>
        {started?.workflow}
        {started?.version && `@${started.version}`}
      </h1>
      <RunBadge run={run} />
      <span className="bar-detail">
        {[...time, ...formatUsage(usage, false), `run ${run.id}`].join(" · ")}
      </span>
      {isControllable &&
        ACTIONS.map((action) => (
          <BarButton key={action} {...CONTROLS[action]} message={{ type: "control", action }} />
        ))}
      {isLive(status) ? (
        <BarButton icon="debug-stop" label="Stop" message={{ type: "stop" }} />
      ) : (
        <BarButton icon="play" label="Run Again" message={{ type: "run" }} />
      )}
    </header>
  );
}

function Trace({ run, asked }: { run: ShownRun; asked: QuestionsMessage | undefined }): ReactNode {
  const [selectedKey, select] = useState<string>();
  const [opened, setOpened] = useState(new Map<string, boolean>());
  const rows = useMemo(() => rowsOf(run, opened), [run, opened]);
  function toggle({ key, isOpen }: Row): void {
    setOpened(new Map(opened).set(key, !isOpen));
    // With a row selected the table stops following the run, so what has opened stays in sight.
    select(key);
  }
  const selected = rows.find((row) => row.key === selectedKey);
  const { error } = run.state;
  const span = { start: run.state.started?.at ?? 0, end: run.updatedAt };
  return (
    <>
      <Heading run={run} />
      <div className="trace">
        <StepTable rows={rows} span={span} selected={selected} onSelect={select} onToggle={toggle} />
        <div className="trace-side">
          <div className="notices">
            {run.status === "interrupted" && <Interruption />}
            {run.status === "failed" && error && !selected && <Failure error={error} />}
            {asked && <Questions asked={asked} />}
          </div>
          {selected ? (
            <StepDetails key={selected.key} row={selected} run={run} onClose={() => select(undefined)} />
          ) : (
            <RunDetails run={run} />
          )}
        </div>
      </div>
    </>
  );
}

export function TraceView(): ReactNode {
  const run = useRun();
  const [asked, setAsked] = useState<QuestionsMessage>();
  useEffect(() => listen("questions", setAsked), []);
  if (run) return <Trace key={run.id} run={run} asked={asked} />;
  return (
    <div className="empty">
      Run a workflow to see its steps, its reply and its approvals here.
      <Button onClick={() => send({ type: "run" })}>Run Workflow</Button>
    </div>
  );
}
