import { type ReactNode, useMemo, useState } from "react";
import type { ControlAction } from "../../protocol/events.ts";
import { isLive } from "../../protocol/run-state.ts";
import { CONTROLS } from "../../protocol/statuses.ts";
import { formatDuration, formatUsage } from "../../protocol/trace-text.ts";
import type { QuestionsMessage } from "../../protocol/webview.ts";
import { TextButton } from "../components/icons.tsx";
import { Failure, Interruption } from "../components/notices.tsx";
import { Questions } from "../components/question.tsx";
import { RunBadge } from "../components/run-badge.tsx";
import { send } from "../host.ts";
import { type ShownRun, updateRun } from "../run/shown-run.ts";
import { Button } from "../toolkit.ts";
import { useFolded, useLatest } from "../use-messages.ts";
import { RunDetails, StepDetails } from "./details.tsx";
import { type Row, rowsOf } from "./rows.ts";
import { StepTable } from "./step-table.tsx";

const ACTIONS: ControlAction[] = ["pause", "steer", "abort"];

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
          <TextButton key={action} {...CONTROLS[action]} onClick={() => send({ type: "control", action })} />
        ))}
      {isLive(status) ? (
        <TextButton icon="debug-stop" label="Stop" onClick={() => send({ type: "stop" })} />
      ) : (
        <TextButton icon="play" label="Run Again" onClick={() => send({ type: "run" })} />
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
  const run = useFolded("run", updateRun);
  const asked = useLatest("questions");
  if (run) return <Trace key={run.id} run={run} asked={asked} />;
  return (
    <div className="empty">
      Run a workflow to see its steps, its reply and its approvals here.
      <Button onClick={() => send({ type: "run" })}>Run Workflow</Button>
    </div>
  );
}
