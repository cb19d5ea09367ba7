import type { Diagram } from "../diagram.ts";
import { around, type Box, type Layout } from "./topology.ts";

const PADDING = 10;
const LABEL_HEIGHT = 16;

export interface GroupBox extends Box {
  id: string;
  name: string;
  /** The whole group's shapes. */
  members: string[];
}

function overlap(one: Box, other: Box): boolean {
  return (
    one.x < other.x + other.width &&
    other.x < one.x + one.width &&
    one.y < other.y + other.height &&
    other.y < one.y + one.height
  );
}

/** One box around each group or, where that would take in a stranger, one around each member. It moves nothing. */
export function groupBoxes({ shapes }: Diagram, { boxes, frames }: Layout): GroupBox[] {
  const steps = shapes.filter((shape) => shape.type === "step");
  const boxOf = ({ id }: { id: string }): Box[] => [frames.get(id) ?? boxes.get(id) ?? []].flat();
  return [...Map.groupBy(steps, ({ step }) => step.group)].flatMap(([name, group]) => {
    if (name === undefined) return [];
    const members = group.map(({ id }) => id);
    const whole = around(group.flatMap(boxOf));
    const holdsStranger = steps.some(({ id, step, within, beside }) => {
      const box = step.group !== name && (within ?? beside) === undefined && boxes.get(id);
      return box && overlap(box, whole);
    });
    // A tool or an inline step shares the box of the member that it belongs to.
    const parts = Map.groupBy(
      group,
      ({ id, within, beside }) => members.find((one) => one === (within ?? beside)) ?? id,
    );
    return (holdsStranger ? Array.from(parts.values(), (part) => around(part.flatMap(boxOf))) : [whole]).map(
      ({ x, y, width, height }, index) => ({
        id: `group:${index}:${name}`,
        name,
        members,
        x: x - PADDING,
        y: y - PADDING / 2 - LABEL_HEIGHT,
        width: width + 2 * PADDING,
        height: height + 1.5 * PADDING + LABEL_HEIGHT,
      }),
    );
  });
}
