import { shapeId } from "./diagram.ts";
import type { Scene } from "./layout/layout-queue.ts";
import { centre, type Point } from "./layout/topology.ts";

export const ARROW_KEYS: Partial<Record<string, Point>> = {
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
};

/** The nearest step in a direction. Rows count far more than columns, so that no row is passed over. */
export function neighbour({ diagram, layout }: Scene, step: string, direction: Point): string | undefined {
  const from = layout.boxes.get(shapeId(step));
  let nearest: { step?: string; distance: number } = { distance: Infinity };
  for (const shape of diagram.shapes) {
    const box = layout.boxes.get(shape.id);
    if (shape.type !== "step" || !box || !from) continue;
    const [dx, dy] = [centre(box).x - centre(from).x, centre(box).y - centre(from).y];
    const distance = Math.abs(dx) + 100 * Math.abs(dy);
    const ahead = dx * direction.x + dy * direction.y > 1;
    if (ahead && distance < nearest.distance) nearest = { step: shape.step.id, distance };
  }
  return nearest.step;
}
