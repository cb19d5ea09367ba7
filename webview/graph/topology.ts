import { type Diagram, linkLabel, type Shape } from "./diagram.ts";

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
  boxes: (Size & { id: string; pinned?: Point })[];
  lines: { id: string; source: string; target: string; back: boolean; label: Size }[];
}

export interface Line {
  points: Point[];
  /** The middle of its label. */
  label: Point;
}

export interface Layout {
  boxes: Map<string, Box>;
  lines: Map<string, Line>;
  bounds: Box;
}

const SIZES: Record<Shape["type"], Size> = {
  step: { width: 208, height: 48 },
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

export function topologyOf({ shapes, links }: Diagram): Topology {
  return {
    boxes: shapes.map((shape) => ({
      id: shape.id,
      ...SIZES[shape.type],
      pinned: shape.type === "step" ? shape.step.position : undefined,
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
