/** A scene, its problems and a run's path, as React Flow's nodes and edges. */
import type { Edge, Node } from "@xyflow/react";
import type { GraphNode, GraphProblem } from "../../protocol/outline.ts";
import { STATUSES } from "../../protocol/statuses.ts";
import type { GraphMessage } from "../../protocol/webview.ts";
import { type Link, type MarkerType, pathId } from "./diagram.ts";
import { isMovable } from "./editing/gestures.ts";
import { groupBoxes } from "./layout/groups.ts";
import type { Scene } from "./layout/layout-queue.ts";
import type { Box, Line } from "./layout/topology.ts";
import { type RunPath, type StepProgress, wasTaken } from "./run-path.ts";

export type StepElement = Node<
  {
    step: GraphNode;
    problems: GraphProblem[];
    progress?: StepProgress;
    isHolder: boolean;
    actions?: string[];
  },
  "step"
>;
export type MarkerElement = Node<{ marker: MarkerType; reached: boolean }, "marker">;
export type FrameElement = Node<Record<string, never>, "frame">;
export type GroupElement = Node<{ name: string; members: string[] }, "cluster">;
export type RouteElement = Edge<{ link: Link; line: Line; taken: boolean }, "route">;

/** Clicks and drags go through it, to the canvas. */
const SCENERY = {
  focusable: false,
  selectable: false,
  zIndex: -1,
  style: { pointerEvents: "none" },
} as const;

function describe({ step, problems, progress }: StepElement["data"]): string {
  const status = progress ? [STATUSES[progress.status].label] : [];
  const tool = step.tool ? [`tool of ${step.tool.agent}`] : [];
  const name = step.role === "entry" || step.role === "supervisor" ? step.title : step.id;
  return [name, step.kind, ...tool, ...status, ...problems.map((problem) => problem.message)].join(", ");
}

export function toEdges({ diagram, layout }: Scene, path: RunPath): RouteElement[] {
  return diagram.links.flatMap((link) => {
    const line = layout.lines.get(link.id);
    if (!line) return [];
    const { id, source, target, from = "start", to = "END", signals } = link;
    const ariaLabel = link.type === "tool" ? `tool ${to}` : [`${from} to ${to}`, ...signals].join(", ");
    return {
      id,
      source,
      target,
      ariaLabel,
      type: "route",
      data: { link, line, taken: wasTaken(link, path) },
    };
  });
}

/** Without `measured`, React Flow measures a changed node again, and its edges blink meanwhile. */
function placedAt(id: string, { x, y, ...size }: Box): Pick<Node, "id" | "position" | "measured"> {
  return { id, position: { x, y }, ...size, measured: size };
}

export function toFrames({ layout }: Scene): FrameElement[] {
  return Array.from(layout.frames, ([id, box]) => ({
    ...placedAt(`frame:${id}`, box),
    type: "frame",
    data: {},
    ...SCENERY,
  }));
}

export function toGroups({ diagram, layout }: Scene): GroupElement[] {
  return groupBoxes(diagram, layout).map(({ id, name, members, ...box }) => ({
    ...placedAt(id, box),
    type: "cluster",
    data: { name, members },
    ...SCENERY,
  }));
}

export function toNodes(
  { diagram, layout }: Scene,
  path: RunPath,
  problems: GraphMessage["problems"],
  supervisorActions: string[] | undefined,
): (StepElement | MarkerElement)[] {
  const problemsOf = Map.groupBy(problems, (problem) => problem.step);
  const taken = diagram.links.filter((link) => wasTaken(link, path));
  const reached = new Set(taken.flatMap((link) => [link.source, link.target]));
  return diagram.shapes.flatMap((shape): (StepElement | MarkerElement)[] => {
    const box = layout.boxes.get(shape.id);
    if (!box) return [];
    const placed = placedAt(shape.id, box);
    if (shape.type !== "step") {
      const data = { marker: shape.type, reached: reached.has(shape.id) };
      return [{ ...placed, type: "marker", data, focusable: false, selectable: false }];
    }
    const { step } = shape;
    const data = {
      step,
      problems: problemsOf.get(step.id) ?? [],
      progress: path.get(pathId(step)),
      isHolder: layout.frames.has(shape.id),
      actions: step.role === "supervisor" ? supervisorActions : undefined,
    };
    return [{ ...placed, type: "step", data, draggable: isMovable(shape), ariaLabel: describe(data) }];
  });
}
