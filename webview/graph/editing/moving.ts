import type { Scene } from "../layout/layout-queue.ts";
import { lineBetween, Ports } from "../layout/lines.ts";
import type { Box, Layout, Point } from "../layout/topology.ts";

export const GRID = 8;

/** The layout with some shapes elsewhere, and all that goes with them. What has not moved is the same object. */
export function withMoved({ diagram, layout }: Scene, positions: ReadonlyMap<string, Point>): Layout {
  if (positions.size === 0) return layout;
  const owners = new Map(
    diagram.shapes.map(({ id, within, beside, follows }) => [id, within ?? beside ?? follows]),
  );
  const shiftOf = (id: string | undefined): Point | undefined => {
    if (id === undefined) return undefined;
    const [to, from] = [positions.get(id), layout.boxes.get(id)];
    return to && from ? { x: to.x - from.x, y: to.y - from.y } : shiftOf(owners.get(id));
  };
  const shifted = <Place extends Point>(place: Place, by: Point | undefined): Place =>
    by ? { ...place, x: place.x + by.x, y: place.y + by.y } : place;
  const moveAll = (all: Map<string, Box>): Map<string, Box> =>
    new Map(Array.from(all, ([id, box]) => [id, shifted(box, shiftOf(id))]));
  const [boxes, frames, lines] = [moveAll(layout.boxes), moveAll(layout.frames), new Map(layout.lines)];

  const ports = new Ports();
  for (const { id, source, target } of diagram.links) {
    const [line, by, other] = [lines.get(id), shiftOf(source), shiftOf(target)];
    const [from, to] = [source, target].map((end) => frames.get(end) ?? boxes.get(end));
    if (!line || !from || !to || !(by ?? other)) continue;
    if (by?.x === other?.x && by?.y === other?.y)
      lines.set(id, {
        points: line.points.map((point) => shifted(point, by)),
        label: shifted(line.label, by),
      });
    else lines.set(id, lineBetween(ports, from, to, []));
  }
  ports.spread();
  return { ...layout, boxes, frames, lines };
}
