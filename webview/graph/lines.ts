import { type Box, centre, type Line, type Point, type Size } from "./topology.ts";

const CORNER = 20;
const LOOP_RISE = 12;
const ARROW = 6;

/** Where a line meets a box: on the side that faces `toward`, and leaning its way so that lines fan out. */
function port(box: Box, toward: Point): Point {
  const middle = centre(box);
  const reach = box.height < 2 * CORNER ? 0 : box.width / 2 - CORNER;
  const offset = toward.x - middle.x;
  return {
    x: middle.x + (Math.abs(offset) <= reach ? offset : Math.sign(offset) * reach),
    y: toward.y > middle.y ? box.y + box.height : box.y,
  };
}

export function lineBetween(source: Box, target: Box, bends: Point[], label?: Point): Line {
  const start = port(source, bends[0] ?? centre(target));
  const end = port(target, bends.at(-1) ?? centre(source));
  const halfway = { x: (start.x + end.x) / 2, y: (start.y + end.y) / 2 };
  // Between neighbouring rows there is nothing to steer around, unless a label must be passed through.
  const through = label || bends.length > 1 ? bends : [];
  return { points: [start, ...through, end], label: label ?? halfway };
}

/** A step's route to itself. */
export function loopBeside(box: Box, label: Size): Line {
  const [x, { y }] = [box.x + box.width, centre(box)];
  return {
    points: [
      { x, y: y + LOOP_RISE },
      { x, y: y - LOOP_RISE },
    ],
    label: { x: x + 2 * LOOP_RISE + label.width / 2, y },
  };
}

/** SVG paths for a line and its arrowhead. */
export function drawLine({ points }: Line, loop: boolean): { path: string; arrow: string } {
  const [start, before, end] = [points[0], points.at(-2), points.at(-1)];
  if (!start || !before || !end) return { path: "", arrow: "" };
  if (loop) {
    return {
      path: `M${start.x},${start.y} h10 a${LOOP_RISE},${LOOP_RISE} 0 0 0 0,${end.y - start.y} H${end.x + ARROW}`,
      arrow: `M${end.x},${end.y} l${ARROW},-4 v8 z`,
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
