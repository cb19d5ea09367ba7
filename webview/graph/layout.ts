import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from "@dagrejs/dagre";
import { lineBetween, loopBeside, Ports } from "./lines.ts";
import type { Box, Layout, Line, Point, Topology } from "./topology.ts";

type Ranked = Graph<GraphLabel, NodeLabel, EdgeLabel>;
type Connection = Topology["lines"][number];

/** A route back is ranked as if it led forward, which keeps a loop's head on top. */
function edgeOf({ id, source, target, back }: Connection): { v: string; w: string; name: string } {
  return back ? { v: target, w: source, name: id } : { v: source, w: target, name: id };
}

function rank({ boxes, lines }: Topology): Ranked {
  const graph: Ranked = new Graph({ multigraph: true });
  graph.setGraph({ nodesep: 28, edgesep: 18, ranksep: 38 });
  for (const { id, width, height } of boxes) graph.setNode(id, { width, height });
  // dagre sets branches from right to left, and they should read in the file's order.
  for (const line of lines.toReversed()) {
    graph.setEdge(edgeOf(line), { ...line.label, labelpos: "c", weight: line.back ? 1 : 2 });
  }
  return layout(graph);
}

function around(boxes: Box[]): Box {
  if (boxes.length === 0) return { x: 0, y: 0, width: 0, height: 0 };
  const x = Math.min(...boxes.map((box) => box.x));
  const y = Math.min(...boxes.map((box) => box.y));
  const right = Math.max(...boxes.map((box) => box.x + box.width));
  const bottom = Math.max(...boxes.map((box) => box.y + box.height));
  return { x, y, width: right - x, height: bottom - y };
}

export function layOut(topology: Topology): Layout {
  const graph = rank(topology);
  // Measured from the first step, the picture grows around its top instead of sliding sideways.
  const origin: Partial<Point> = topology.boxes[0] ? graph.node(topology.boxes[0].id) : {};
  const place = ({ x = 0, y = 0 }: Partial<Point>): Point => ({
    x: x - (origin.x ?? 0),
    y: y - (origin.y ?? 0),
  });

  const boxes = new Map<string, Box>();
  for (const { id, width, height, pinned } of topology.boxes) {
    const { x, y } = place(graph.node(id));
    boxes.set(id, { width, height, ...(pinned ?? { x: x - width / 2, y: y - height / 2 }) });
  }

  const pinned = new Set(topology.boxes.filter((box) => box.pinned).map((box) => box.id));
  const lines = new Map<string, Line>();
  const ports = new Ports();
  const labels: Box[] = [];
  for (const connection of topology.lines) {
    const [source, target] = [boxes.get(connection.source), boxes.get(connection.target)];
    if (!source || !target) continue;
    const edge = graph.edge(edgeOf(connection));
    const ranked = !pinned.has(connection.source) && !pinned.has(connection.target);
    const bends = ranked ? (edge.points ?? []).slice(1, -1).map(place) : [];
    const label = ranked && edge.x !== undefined ? place(edge) : undefined;
    const line =
      source === target
        ? loopBeside(source, connection.label)
        : lineBetween(ports, source, target, connection.back ? bends.reverse() : bends, label);
    lines.set(connection.id, line);
    labels.push({ ...connection.label, x: line.label.x - connection.label.width / 2, y: line.label.y });
  }
  ports.spread();
  return { boxes, lines, bounds: around([...boxes.values(), ...labels]) };
}
