import { Handle, type NodeProps, Position } from "@xyflow/react";
import type { ReactNode } from "react";
import type { GraphProblem } from "../../protocol/outline.ts";
import { formatDuration } from "../../protocol/trace-text.ts";
import { Icon, StatusIcon } from "../icons.tsx";
import type { MarkerType } from "./diagram.ts";
import type { MarkerElement, StepElement } from "./elements.ts";
import { worstOf } from "./problems.tsx";
import type { StepProgress } from "./run-path.ts";

const MARKER_NAMES: Record<MarkerType, string> = { start: "START", end: "END", "on-error": "ON ERROR" };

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

function Progress({ status, visits }: StepProgress): ReactNode {
  const duration = visits.at(-1)?.durationMs;
  return (
    <span className="step-progress">
      {visits.length > 1 ? `×${visits.length}` : duration !== undefined && formatDuration(duration)}
      <StatusIcon status={status} />
    </span>
  );
}

export function StepNode({ data: { step, problems, progress } }: NodeProps<StepElement>): ReactNode {
  const detail = [step.kind, step.summary].filter(Boolean).join(" · ");
  const tooltip = [step.id, detail, step.description, progress?.visits.at(-1)?.error?.message];
  return (
    <div className="step" data-status={progress?.status} title={tooltip.filter(Boolean).join("\n")}>
      <Icon name={step.icon} />
      <span className="step-name">{step.title ?? step.id}</span>
      {progress && <Progress {...progress} />}
      <span className="step-detail">{detail}</span>
      <ProblemBadge problems={problems} />
      {handles}
    </div>
  );
}

export function MarkerNode({ data: { marker, reached } }: NodeProps<MarkerElement>): ReactNode {
  return (
    <div className="marker" data-marker={marker} data-reached={reached}>
      {MARKER_NAMES[marker]}
      {handles}
    </div>
  );
}
