import type { GraphNode } from "../../../protocol/outline.ts";
import { type Diagram, linkLabel, type Shape } from "../diagram.ts";

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export type Box = Point & Size;

/** All that a layout depends on. Sizes are fixed, so that editing a step's settings moves nothing. */
export interface Topology {
  boxes: (Size & Pick<Shape, "id" | "within" | "beside" | "follows"> & { pinned?: Point })[];
  lines: { id: string; source: string; target: string; back: boolean; label: Size }[];
}

export interface Line {
  points: Point[];
  /** The middle of its label. */
  label: Point;
}

export interface Layout {
  boxes: Map<string, Box>;
  /** Around each step that has inline steps, and those. */
  frames: Map<string, Box>;
  lines: Map<string, Line>;
  bounds: Box;
}

export const STEP_WIDTH = 208;

const SIZES: Record<Shape["type"] | NonNullable<GraphNode["role"]>, Size> = {
  step: { width: STEP_WIDTH, height: 48 },
  entry: { width: STEP_WIDTH, height: 28 },
  note: { width: STEP_WIDTH, height: 76 },
  supervisor: { width: STEP_WIDTH, height: 48 },
  each: { width: 56, height: 22 },
  start: { width: 64, height: 22 },
  end: { width: 52, height: 22 },
  "on-error": { width: 84, height: 22 },
};

/** Labels are set in a monospaced font, which makes their size known without measuring. */
export function labelSize(label: string): Size {
  return label === "" ? { width: 0, height: 0 } : { width: label.length * 7 + 10, height: 18 };
}

export function centre(box: Box): Point {
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

export function around(boxes: Box[]): Box {
  if (boxes.length === 0) return { x: 0, y: 0, width: 0, height: 0 };
  const x = Math.min(...boxes.map((box) => box.x));
  const y = Math.min(...boxes.map((box) => box.y));
  const right = Math.max(...boxes.map((box) => box.x + box.width));
  const bottom = Math.max(...boxes.map((box) => box.y + box.height));
  return { x, y, width: right - x, height: bottom - y };
}

export function topologyOf({ shapes, links }: Diagram): Topology {
  return {
    boxes: shapes.map((shape) => ({
      id: shape.id,
      within: shape.within,
      beside: shape.beside,
      follows: shape.follows,
      ...SIZES[shape.type === "step" ? (shape.step.role ?? "step") : shape.type],
      pinned: shape.type === "step" && shape.within === undefined ? shape.step.position : undefined,
    })),
    lines: links.map((link) => ({
      id: link.id,
      source: link.source,
      target: link.target,
      back: link.type === "back",
      label: labelSize(linkLabel(link)),
    })),
  };
}
