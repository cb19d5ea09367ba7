import { type Box, centre, type Line, type Point, type Size } from "./topology.ts";

const CORNER = 20;
const PORT_GAP = 24;
const LOOP_RISE = 12;
const ARROW = 6;

/** Where lines meet boxes: on the side that faces the way they go, and apart from one another. */
export class Ports {
  private readonly sides = new Map<string, { box: Box; ports: { point: Point; aim: number }[] }>();

  /** The point is final once `spread` has been called. */
  on(box: Box, toward: Point): Point {
    const point = { x: toward.x, y: toward.y > centre(box).y ? box.y + box.height : box.y };
    const key = `${box.x},${point.y}`;
    const side = this.sides.get(key) ?? { box, ports: [] };
    side.ports.push({ point, aim: toward.x });
    this.sides.set(key, side);
    return point;
  }

  /** Each goes as near to its aim as its neighbours and the corners allow, so most lines run straight. */
  spread(): void {
    for (const { box, ports } of this.sides.values()) {
      // A marker is too round to be met anywhere but in its middle.
      const reach = box.height < 2 * CORNER ? 0 : box.width / 2 - CORNER;
      const gap = Math.min(PORT_GAP, (2 * reach) / ports.length);
      let leftmost = centre(box).x - reach;
      for (const [index, { point, aim }] of ports.sort((a, b) => a.aim - b.aim).entries()) {
        const rightmost = centre(box).x + reach - (ports.length - 1 - index) * gap;
        point.x = Math.min(Math.max(aim, leftmost), rightmost);
        leftmost = point.x + gap;
      }
    }
  }
}

export function lineBetween(ports: Ports, source: Box, target: Box, bends: Point[], label?: Point): Line {
  const [from, to] = [centre(source), centre(target)];
  return {
    points: [ports.on(source, bends[0] ?? to), ...bends, ports.on(target, bends.at(-1) ?? from)],
    label: label ?? { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 },
  };
}

/** Carries a line straight on at each end that stops below its box. */
export function leadIn({ points }: Line, source: Box, target: Box): void {
  const lead = (end: Point | undefined, { y, height }: Box): Point[] =>
    end && end.y > y + height ? [{ x: end.x, y: y + height }] : [];
  points.push(...lead(points.at(-1), target));
  points.unshift(...lead(points[0], source));
}

/** A step's route to itself, on its right (1) or its left (-1). */
export function loopBeside(box: Box, label: Size, side: 1 | -1): Line {
  const [x, y] = [centre(box).x + (side * box.width) / 2, centre(box).y];
  return {
    points: [
      { x, y: y + LOOP_RISE },
      { x, y: y - LOOP_RISE },
    ],
    label: { x: x + side * (2 * LOOP_RISE + label.width / 2), y },
  };
}

export function lineToTool(agent: Box, tool: Box): Line {
  const end = { x: tool.x, y: centre(tool).y };
  return { points: [{ x: agent.x + agent.width, y: centre(agent).y }, end], label: end };
}

/** Square corners and a dot, where routes have curves and an arrow: a tool's answer comes back. */
export function drawToolLine({ points: [start, end] }: Line): { path: string; arrow: string } {
  if (!start || !end) return { path: "", arrow: "" };
  return {
    path: `M${start.x},${start.y} H${(start.x + end.x) / 2} V${end.y} H${end.x}`,
    arrow: `M${end.x},${end.y} a3,3 0 0 0 -6,0 a3,3 0 0 0 6,0`,
  };
}

/** SVG paths for a line and its arrowhead. */
export function drawLine({ points, label }: Line, loop: boolean): { path: string; arrow: string } {
  const [start, before, end] = [points[0], points.at(-2), points.at(-1)];
  if (!start || !before || !end) return { path: "", arrow: "" };
  if (loop) {
    const side = Math.sign(label.x - start.x);
    return {
      path: `M${start.x},${start.y} h${side * 10} a${LOOP_RISE},${LOOP_RISE} 0 0 ${side > 0 ? 0 : 1} 0,${end.y - start.y} H${end.x + side * ARROW}`,
      arrow: `M${end.x},${end.y} l${side * ARROW},-4 v8 z`,
    };
  }
  const back = end.y > before.y ? -ARROW : ARROW;
  const stops = [...points.slice(0, -1), { x: end.x, y: end.y + back }];
  // Each curve leaves and arrives upright, so curves join smoothly and stay between two rows of steps.
  const curves = stops.map(({ x, y }, index) => {
    const from = stops[index - 1];
    return from ? `C${from.x},${(from.y + y) / 2} ${x},${(from.y + y) / 2} ${x},${y}` : `M${x},${y}`;
  });
  return { path: curves.join(" "), arrow: `M${end.x},${end.y} l-4,${back} h8 z` };
}
