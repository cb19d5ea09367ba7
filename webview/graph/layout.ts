import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from "@dagrejs/dagre";
import { type Block, blockOf, placeBlock, roomFor } from "./blocks.ts";
import { leadIn, lineBetween, lineToTool, loopBeside, Ports } from "./lines.ts";
import { around, type Box, type Layout, type Line, type Point, type Topology } from "./topology.ts";

const END_GAP = 40;

type Ranked = Graph<GraphLabel, NodeLabel, EdgeLabel>;
type Connection = Topology["lines"][number];

/** A route back is ranked as if it led forward, which keeps a loop's head on top. */
function edgeOf({ id, source, target, back }: Connection): { v: string; w: string; name: string } {
  return back ? { v: target, w: source, name: id } : { v: source, w: target, name: id };
}

/** The last layout's rankings, by what each was made from. Moving a step by hand then costs none. */
export type Rankings = Map<string, Ranked>;

function rank(blocks: Block[], lines: Connection[]): Ranked {
  const graph: Ranked = new Graph({ multigraph: true });
  graph.setGraph({ nodesep: 28, edgesep: 18, ranksep: 38 });
  for (const block of blocks) graph.setNode(block.id, roomFor(block));
  // dagre sets branches from right to left, and they should read in the file's order.
  for (const line of lines.toReversed()) {
    graph.setEdge(edgeOf(line), { ...line.label, labelpos: "c", weight: line.back ? 1 : 2 });
  }
  return layout(graph);
}

/** One list of steps, whose inline lists are laid out already. */
function layOutList(blocks: Block[], allLines: Connection[], rankOnce: typeof rank): Layout {
  const byId = new Map(blocks.map((block) => [block.id, block]));
  const routes = allLines.filter(({ source, target }) => byId.has(source) && byId.has(target));
  const graph = rankOnce(blocks, routes);
  // Measured from the first step, the picture grows around its top instead of sliding sideways.
  const origin: Partial<Point> = blocks[0] ? graph.node(blocks[0].id) : {};
  const place = ({ x = 0, y = 0 }: Partial<Point>): Point => ({
    x: x - (origin.x ?? 0),
    y: y - (origin.y ?? 0),
  });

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
    const { x, y } = place(graph.node(block.id));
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
    const edge = graph.edge(edgeOf(route));
    const ranked = !byId.get(route.source)?.pinned && !byId.get(route.target)?.pinned;
    const bends = ranked ? (edge.points ?? []).slice(1, -1).map(place) : [];
    const label = ranked && edge.x !== undefined ? place(edge) : undefined;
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
  const rankOnce: typeof rank = (blocks, routes) => {
    const key = JSON.stringify([blocks.map((block) => [block.id, roomFor(block)]), routes]);
    const graph = earlier.get(key) ?? rank(blocks, routes);
    rankings.set(key, graph);
    return graph;
  };
  const columns = Map.groupBy(boxes, ({ beside }) => beside);
  const lists = Map.groupBy(columns.get(undefined) ?? [], ({ within }) => within);
  const listIn = (holder: string | undefined): Layout =>
    layOutList((lists.get(holder) ?? []).map(measure), lines, rankOnce);
  const measure = (box: Topology["boxes"][number]): Block =>
    blockOf(box, lists.has(box.id) ? listIn(box.id) : undefined, (columns.get(box.id) ?? []).map(measure));
  return listIn(undefined);
}
