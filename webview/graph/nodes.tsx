import { Handle, type NodeProps, Position } from "@xyflow/react";
import type { ReactNode } from "react";
import type { GraphProblem } from "../../protocol/outline.ts";
import { formatDuration } from "../../protocol/trace-text.ts";
import { Icon, IconButton, StatusIcon } from "../components/icons.tsx";
import { send } from "../host.ts";
import { MARKER_NAMES } from "./diagram.ts";
import { StartPort, StepPorts } from "./editing/ports.tsx";
import type { GroupElement, MarkerElement, StepElement } from "./elements.ts";
import { worstOf } from "./problems.tsx";
import type { StepProgress } from "./run-path.ts";

/** React Flow draws an edge only between handles. */
const handles = (
  <>
    <Handle type="target" position={Position.Top} isConnectable={false} />
    <Handle type="source" position={Position.Bottom} isConnectable={false} />
  </>
);

function ProblemBadge({ problems }: { problems: GraphProblem[] }): ReactNode {
  const worst = worstOf(problems);
  if (!worst) return null;
  const messages = problems.map((problem) => problem.message).join("\n");
  return (
    <span className="problem-badge" data-severity={worst.severity} title={messages}>
      <Icon name={worst.severity} />
      {problems.length}
    </span>
  );
}

function Progress({ status, count, latest }: StepProgress): ReactNode {
  const duration = latest?.durationMs;
  return (
    <>
      {count > 1 ? `×${count.toLocaleString()}` : duration !== undefined && formatDuration(duration)}
      <StatusIcon status={status} />
    </>
  );
}

function OpenButton({ name }: { name: string }): ReactNode {
  return (
    // A click on the node itself would take the cursor, and so the graph, back to this workflow.
    <span className="step-open" onClick={(event) => event.stopPropagation()}>
      <IconButton
        icon="link-external"
        label={`Open ${name} (O)`}
        onClick={() => send({ type: "openWorkflow", name })}
      />
    </span>
  );
}

export function StepNode({ data }: NodeProps<StepElement>): ReactNode {
  const { step, problems, progress, isHolder, actions = [] } = data;
  const { id, role, kind, summary, tool, callee } = step;
  const detail = [kind, summary].filter(Boolean).join(" · ");
  const tooltip = [
    role ? step.title : id,
    detail,
    step.description,
    progress?.latest?.error?.message,
    ...actions,
  ];
  return (
    <div
      className="step"
      data-role={role}
      data-tool={tool !== undefined}
      data-holder={isHolder}
      data-status={progress?.status}
      title={tooltip.filter(Boolean).join("\n")}
    >
      <Icon name={step.icon} />
      <span className="step-name">{step.title ?? id}</span>
      <span className="step-progress">
        {tool?.needsApproval && (
          <span className="step-approval" title="A person approves its calls">
            <Icon name="person" />
          </span>
        )}
        {actions.length > 0 && `acted ×${actions.length}`}
        {progress && <Progress {...progress} />}
        {callee !== undefined && <OpenButton name={callee} />}
      </span>
      <span className="step-detail">{role === "note" ? summary : role === "entry" ? kind : detail}</span>
      <ProblemBadge problems={problems} />
      {handles}
      <StepPorts step={step} />
    </div>
  );
}

export function GroupNode({ data }: NodeProps<GroupElement>): ReactNode {
  return (
    <div className="group-box">
      <span title={data.name}>{data.name}</span>
    </div>
  );
}

export function FrameNode(): ReactNode {
  return <div className="frame" />;
}

export function MarkerNode({ data: { marker, reached } }: NodeProps<MarkerElement>): ReactNode {
  return (
    <div className="marker" data-marker={marker} data-reached={reached}>
      {MARKER_NAMES[marker]}
      {handles}
      {marker === "start" && <StartPort />}
    </div>
  );
}
