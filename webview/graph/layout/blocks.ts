import { type Layout, type Point, type Size, STEP_WIDTH, type Topology } from "./topology.ts";

const FRAME_PADDING = 14;
const COLUMN_GAP = 40;
const ROW_GAP = 10;

/** A shape with all that moves with it: its inline steps below, and its tools and notes on the right. */
export interface Block extends Size {
  id: string;
  pinned?: Point;
  follows?: string;
  /** With its frame, if it has one. */
  outline: Size;
  inner?: Layout;
  column: Block[];
}

export function blockOf(box: Topology["boxes"][number], inner: Layout | undefined, column: Block[]): Block {
  const outline = inner && {
    width: Math.max(box.width, inner.bounds.width + 2 * FRAME_PADDING),
    height: box.height + inner.bounds.height + 2 * FRAME_PADDING,
  };
  return { ...box, outline: outline ?? box, inner, column };
}

/** From the block's middle. Beside a marker it is where it would be beside a step, so that columns line up. */
function columnLeft({ outline }: Block): number {
  return Math.max(outline.width, STEP_WIDTH) / 2 + COLUMN_GAP;
}

/** A low first row is centred on the shape, which makes the line to it straight. */
function columnTop({ height, column: [first] }: Block): number {
  return Math.max(0, (height - (first?.height ?? height)) / 2);
}

/** As much room on the left as on the right, which keeps the shape itself in line with the flow. */
export function roomFor(block: Block): Size {
  const { outline, column } = block;
  if (column.length === 0) return { width: outline.width, height: outline.height };
  const rows = column.reduce((sum, row) => sum + row.outline.height + ROW_GAP, -ROW_GAP);
  return {
    width: 2 * (columnLeft(block) + Math.max(...column.map((row) => row.outline.width))),
    height: Math.max(outline.height, columnTop(block) + rows),
  };
}

function copyInto(target: Layout, inner: Layout, corner: Point): void {
  const moved = <Place extends Point>(place: Place): Place => ({
    ...place,
    x: place.x - inner.bounds.x + corner.x,
    y: place.y - inner.bounds.y + corner.y,
  });
  for (const [id, box] of inner.boxes) target.boxes.set(id, moved(box));
  for (const [id, frame] of inner.frames) target.frames.set(id, moved(frame));
  for (const [id, { points, label }] of inner.lines)
    target.lines.set(id, { points: points.map(moved), label: moved(label) });
}

export function placeBlock(block: Block, { x, y }: Point, target: Layout): void {
  const { id, height, outline, inner, column } = block;
  const { width } = outline;
  target.boxes.set(id, { x, y, width, height });
  if (inner) {
    target.frames.set(id, { x, y, ...outline });
    copyInto(target, inner, { x: x + (width - inner.bounds.width) / 2, y: y + height + FRAME_PADDING });
  }
  let top = y + columnTop(block);
  for (const row of column) {
    placeBlock(row, { x: x + width / 2 + columnLeft(block), y: top }, target);
    top += row.outline.height + ROW_GAP;
  }
}
