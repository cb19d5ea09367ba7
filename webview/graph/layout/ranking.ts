/** Where dagre puts a list's blocks and the bends of its lines. */
import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from "@dagrejs/dagre";
import { type Block, roomFor } from "./blocks.ts";
import type { Point, Topology } from "./topology.ts";

export type Connection = Topology["lines"][number];

export interface Ranked {
  middles: Map<string, Point>;
  /** From top to bottom, also for a route back. A line between two parts has none. */
  courses: Map<string, { bends: Point[]; label?: Point }>;
  height: number;
}

/** The last layout's parts, by what each was made from. Moving a step by hand then ranks nothing. */
export type Rankings = Map<string, Ranked>;

/** dagre recurses once for each row, and a worker's stack does not hold 1,000 steps. */
const LARGEST_PART = 300;
const PART_GAP = 56;

/** A route back is ranked as if it led forward, which keeps a loop's head on top. */
function edgeOf({ id, source, target, back }: Connection): { v: string; w: string; name: string } {
  return back ? { v: target, w: source, name: id } : { v: source, w: target, name: id };
}

function rankPart(blocks: Block[], lines: Connection[]): Ranked {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ nodesep: 28, edgesep: 18, ranksep: 38 });
  for (const block of blocks) graph.setNode(block.id, roomFor(block));
  // dagre sets branches from right to left, and they should read in the file's order.
  for (const line of lines.toReversed()) {
    graph.setEdge(edgeOf(line), { ...line.label, labelpos: "c", weight: line.back ? 1 : 2 });
  }
  layout(graph);
  const pointOf = ({ x = 0, y = 0 }: Partial<Point>): Point => ({ x, y });
  const courses = lines.map((line) => {
    const edge = graph.edge(edgeOf(line));
    const label = edge.x === undefined ? undefined : pointOf(edge);
    return [line.id, { bends: (edge.points ?? []).slice(1, -1), label }] as const;
  });
  return {
    middles: new Map(blocks.map(({ id }) => [id, pointOf(graph.node(id))])),
    courses: new Map(courses),
    height: graph.graph().height ?? 0,
  };
}

/** Each block after those that lead to it, as far as cycles allow. */
function inFlowOrder(blocks: Block[], edges: { v: string; w: string }[]): string[] {
  const leaving = Map.groupBy(edges, ({ v }) => v);
  const waitsFor = new Map(
    Array.from(
      Map.groupBy(edges, ({ w }) => w),
      ([id, { length }]) => [id, length],
    ),
  );
  const ids = blocks.map(({ id }) => id);
  const order = ids.filter((id) => !waitsFor.has(id));
  for (const id of order) {
    for (const { w } of leaving.get(id) ?? []) {
      const left = (waitsFor.get(w) ?? 0) - 1;
      waitsFor.set(w, left);
      if (left === 0) order.push(w);
    }
  }
  return [...new Set([...order, ...ids])];
}

/** A long list is cut where the fewest lines cross. */
function partsOf(blocks: Block[], lines: Connection[]): Block[][] {
  if (blocks.length <= LARGEST_PART) return [blocks];
  const edges = lines.map(edgeOf).filter(({ v, w }) => v !== w);
  const places = new Map(inFlowOrder(blocks, edges).map((id, place) => [id, place]));
  const placeOf = (id: string): number => places.get(id) ?? 0;
  const crossing = (cut: number): number =>
    edges.filter(({ v, w }) => placeOf(v) < cut && cut <= placeOf(w)).length;
  const parts: Block[][] = [];
  for (let start = 0; start < blocks.length; ) {
    const counts = Array.from({ length: LARGEST_PART / 5 }, (_, back) =>
      crossing(start + LARGEST_PART - back),
    );
    const end = start + LARGEST_PART - counts.indexOf(Math.min(...counts));
    parts.push(blocks.filter(({ id }) => start <= placeOf(id) && placeOf(id) < end));
    start = end;
  }
  return parts;
}

/** Takes what it can from `earlier`, and puts what it used into `kept`. The first block's middle is at 0, 0. */
export function rank(blocks: Block[], lines: Connection[], earlier: Rankings, kept: Rankings): Ranked {
  const whole: Ranked = { middles: new Map(), courses: new Map(), height: 0 };
  let top: number | undefined;
  for (const part of partsOf(blocks, lines)) {
    const ids = new Set(part.map(({ id }) => id));
    const inner = lines.filter(({ source, target }) => ids.has(source) && ids.has(target));
    const key = JSON.stringify([part.map((block) => [block.id, roomFor(block)]), inner]);
    const { middles, courses, height } = kept
      .set(key, earlier.get(key) ?? rankPart(part, inner))
      .get(key) as Ranked;

    // Measured from the first step, the picture grows around its top instead of sliding sideways.
    const entry = lines.find(({ source, target }) => whole.middles.has(source) && ids.has(target));
    const first = middles.get(entry?.target ?? part[0]?.id ?? "") ?? { x: 0, y: 0 };
    const left = (whole.middles.get(entry?.source ?? "")?.x ?? 0) - first.x;
    top ??= -first.y;
    const down = top + whole.height;
    const moved = ({ x, y }: Point): Point => ({ x: x + left, y: y + down });
    for (const [id, middle] of middles) whole.middles.set(id, moved(middle));
    for (const [id, { bends, label }] of courses)
      whole.courses.set(id, { bends: bends.map(moved), label: label && moved(label) });
    whole.height += height + PART_GAP;
  }
  return whole;
}
