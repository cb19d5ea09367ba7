import { type Block, blockOf, placeBlock, roomFor } from "./blocks.ts";
import { leadIn, lineBetween, lineToTool, loopBeside, Ports } from "./lines.ts";
import { type Connection, rank, type Ranked, type Rankings } from "./ranking.ts";
import { around, type Box, type Layout, type Line, type Point, type Topology } from "./topology.ts";

const END_GAP = 40;

/** One list of steps, whose inline lists are laid out already. */
function layOutList(
  blocks: Block[],
  allLines: Connection[],
  rankList: (blocks: Block[], routes: Connection[]) => Ranked,
): Layout {
  const byId = new Map(blocks.map((block) => [block.id, block]));
  const routes = allLines.filter(({ source, target }) => byId.has(source) && byId.has(target));
  const { middles, courses } = rankList(blocks, routes);
  const placed: Layout = { boxes: new Map(), frames: new Map(), lines: new Map(), bounds: around([]) };
  const { boxes, frames, lines } = placed;
  /** A block stretched to the end of what hangs off it, so that routes pass that before they turn. */
  const stems = new Map<string, Box>();
  const pinOf = ({ pinned, follows, width }: Block): Point | undefined => {
    const step = follows === undefined ? undefined : byId.get(follows);
    if (!step?.pinned) return pinned;
    return {
      x: step.pinned.x + (step.outline.width - width) / 2,
      y: step.pinned.y + roomFor(step).height + END_GAP,
    };
  };
  for (const block of blocks) {
    const { x, y } = middles.get(block.id) as Point;
    const { height } = roomFor(block);
    const corner = pinOf(block) ?? { x: x - block.outline.width / 2, y: y - height / 2 };
    placeBlock(block, corner, placed);
    stems.set(block.id, { ...corner, width: block.outline.width, height });
  }
  const outlineOf = (id: string): Box => (frames.get(id) ?? boxes.get(id)) as Box;

  const ports = new Ports();
  const labels: Box[] = [];
  const stretched: Connection[] = [];
  for (const route of routes) {
    const [source, target] = [stems.get(route.source) as Box, stems.get(route.target) as Box];
    const isPinned = byId.get(route.source)?.pinned ?? byId.get(route.target)?.pinned;
    const { bends = [], label } = (isPinned ? undefined : courses.get(route.id)) ?? {};
    const line =
      source === target
        ? loopBeside(
            boxes.get(route.source) as Box,
            route.label,
            byId.get(route.source)?.column.length ? -1 : 1,
          )
        : lineBetween(ports, source, target, route.back ? bends.reverse() : bends, label);
    lines.set(route.id, line);
    if (source !== target) stretched.push(route);
    labels.push({ ...route.label, x: line.label.x - route.label.width / 2, y: line.label.y });
  }
  ports.spread();
  for (const { id, source, target } of stretched)
    leadIn(lines.get(id) as Line, outlineOf(source), outlineOf(target));
  for (const { id, source, target } of allLines) {
    if (byId.has(source) && !byId.has(target) && boxes.has(target))
      lines.set(id, lineToTool(boxes.get(source) as Box, boxes.get(target) as Box));
  }
  return { ...placed, bounds: around([...boxes.values(), ...frames.values(), ...labels]) };
}

export function layOut({ boxes, lines }: Topology, rankings: Rankings = new Map()): Layout {
  const earlier = new Map(rankings);
  rankings.clear();
  const rankList = (blocks: Block[], routes: Connection[]): Ranked => rank(blocks, routes, earlier, rankings);
  const columns = Map.groupBy(boxes, ({ beside }) => beside);
  const lists = Map.groupBy(columns.get(undefined) ?? [], ({ within }) => within);
  const listIn = (holder: string | undefined): Layout =>
    layOutList((lists.get(holder) ?? []).map(measure), lines, rankList);
  const measure = (box: Topology["boxes"][number]): Block =>
    blockOf(box, lists.has(box.id) ? listIn(box.id) : undefined, (columns.get(box.id) ?? []).map(measure));
  return listIn(undefined);
}
