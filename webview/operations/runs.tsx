import { type ReactNode, useState } from "react";
import type { RunGlance } from "../../protocol/operations.ts";
import type { Operation } from "../../protocol/operations-view.ts";
import { CONTROLS, STATUSES } from "../../protocol/statuses.ts";
import { StatusIcon, TextButton } from "../components/icons.tsx";
import { formatMoment, formatUser } from "./format.ts";
import { operate } from "./parts.tsx";

type Control = Extract<Operation, { action: "controlRun" }>["control"];

const BUTTONS: Record<Control, { icon: string; label: string }> = {
  ...CONTROLS,
  resume: { icon: "debug-continue", label: "Resume" },
  stop: { icon: "debug-stop", label: "Stop" },
};

export function RunLink({ runId }: { runId: string }): ReactNode {
  return (
    <button
      type="button"
      className="link"
      title="Open the trace"
      onClick={() => operate({ action: "openRun", runId })}
    >
      {runId}
    </button>
  );
}

function Controls({ run: { run_id: runId, agent } }: { run: RunGlance }): ReactNode {
  const controls: Control[] = agent
    ? [agent === "paused" ? "resume" : "pause", "steer", "abort", "stop"]
    : ["stop"];
  return controls.map((control) => (
    <TextButton
      key={control}
      {...BUTTONS[control]}
      onClick={() => operate({ action: "controlRun", runId, control })}
    />
  ));
}

export function RunTable({ runs, isLive }: { runs: RunGlance[]; isLive: boolean }): ReactNode {
  return (
    <table className="run-table" data-live={isLive}>
      <thead>
        <tr>
          {["Status", "Run", "Workflow", "Started", "User", "Input", isLive ? "Control" : "Outcome"].map(
            (title) => (
              <th key={title}>{title}</th>
            ),
          )}
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <tr key={run.run_id}>
            <td>
              <StatusIcon status={run.status} />{" "}
              {run.agent === "paused" ? "Paused" : STATUSES[run.status].label}
            </td>
            <td>
              <RunLink runId={run.run_id} />
            </td>
            <td title={run.workflow}>
              {run.workflow} <span className="muted">v{run.version}</span>
            </td>
            <td>{formatMoment(run.started_at)}</td>
            <td title={run.user}>{formatUser(run.user)}</td>
            <td title={run.input}>{run.input}</td>
            <td title={run.outcome}>{isLive ? <Controls run={run} /> : run.outcome}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** The rows stand still under the pointer, so that a click opens the run that was aimed at. */
export function EndedRuns({ runs }: { runs: RunGlance[] }): ReactNode {
  const [held, hold] = useState<RunGlance[]>();
  return (
    <div className="ended-runs" onPointerEnter={() => hold(runs)} onPointerLeave={() => hold(undefined)}>
      <RunTable runs={held ?? runs} isLive={false} />
    </div>
  );
}
