import { useMemo, useState } from "react";
import type { Scene } from "../layout/layout-queue.ts";
import type { Layout, Point } from "../layout/topology.ts";
import { change } from "./changes.ts";
import { GRID, withMoved } from "./moving.ts";

export interface Moving {
  layout: Layout;
  /** By shape. `drag` only shows the new places; `drop` also writes them. */
  drag: (positions: [string, Point][]) => void;
  drop: (positions: [string, Point][]) => void;
}

/** Shows a shape where the user put it until the text says so too. */
export function useMoving(scene: Scene): Moving {
  const [moved, setMoved] = useState<ReadonlyMap<string, Point>>(new Map());
  const ahead = [...moved].filter(([id, { x, y }]) => {
    const box = scene.layout.boxes.get(id);
    return box && (box.x !== x || box.y !== y);
  });
  if (ahead.length < moved.size) setMoved(new Map(ahead));

  const snap = (length: number): number => Math.round(length / GRID) * GRID;
  const drag = (positions: [string, Point][]): Map<string, Point> => {
    const snapped = new Map(positions.map(([id, { x, y }]) => [id, { x: snap(x), y: snap(y) }]));
    if (snapped.size > 0) setMoved((before) => new Map([...before, ...snapped]));
    return snapped;
  };
  return {
    layout: useMemo(() => withMoved(scene, moved), [scene, moved]),
    drag,
    drop(dropped) {
      const snapped = drag(dropped);
      if (snapped.size === 0) return;
      const positions: Record<string, Point> = {};
      for (const shape of scene.diagram.shapes) {
        const position = snapped.get(shape.id);
        if (position && shape.type === "step") positions[shape.step.id] = position;
      }
      void change({ edits: [{ type: "move", positions }] }).then((done) => done ?? setMoved(new Map()));
    },
  };
}
