import type { KeyboardEvent } from "react";
import { send } from "../../host.ts";
import { shapeId } from "../diagram.ts";
import type { Scene } from "../layout/layout-queue.ts";
import type { Point } from "../layout/topology.ts";
import { ARROW_KEYS, neighbour } from "../neighbour.ts";
import type { Camera } from "../use-camera.ts";
import { isMovable } from "./gestures.ts";
import { GRID } from "./moving.ts";
import type { Editing } from "./use-editing.ts";
import type { Moving } from "./use-moving.ts";

export const KEYBOARD_HELP =
  "Press an arrow key to go to another step, Enter for this step's lines, I for its settings, A to add a step after it, or Delete.";

/** In a large picture, a step that the view has only now come to is drawn a frame later. */
export function focusStep(step: string): void {
  const selector = `[data-id="${CSS.escape(shapeId(step))}"]`;
  const focus = (): void => document.querySelector<HTMLElement>(selector)?.focus({ preventScroll: true });
  if (document.querySelector(selector)) focus();
  else requestAnimationFrame(focus);
}

interface Parts {
  scene: Scene;
  camera: Camera;
  editing: Editing;
  moving: Moving;
}

function actionFor(
  event: KeyboardEvent,
  { scene, camera, editing, moving }: Parts,
): (() => void) | undefined {
  const { selection, selected } = editing;
  const steps = scene.diagram.shapes.filter((shape) => shape.type === "step");
  const focused = steps.find(
    ({ id }) => event.target instanceof HTMLElement && id === event.target.dataset.id,
  );
  const hasControl = event.ctrlKey || event.metaKey;
  const direction = ARROW_KEYS[event.key];
  if (direction && event.shiftKey) {
    const moved = steps.flatMap((shape): [string, Point][] => {
      const box = selection.ids.has(shape.id) && isMovable(shape) && moving.layout.boxes.get(shape.id);
      return box
        ? [[shape.id, { x: box.x + direction.x * 2 * GRID, y: box.y + direction.y * 2 * GRID }]]
        : [];
    });
    return () => moving.drop(moved);
  }
  if (direction) {
    return () => {
      const next = focused
        ? neighbour(scene, focused.step.id, direction)
        : (selected[0] ?? steps[0]?.step)?.id;
      if (next === undefined) return;
      camera.show(next);
      focusStep(next);
      if (!hasControl) selection.select([shapeId(next)]);
    };
  }
  if (hasControl) {
    return {
      a: () => selection.select(steps.map(({ id }) => id)),
      c: editing.copy,
      f: () => send({ type: "findStep" }),
      x: () => {
        editing.copy();
        editing.remove();
      },
      " ": focused && (() => selection.mark([{ id: focused.id, selected: !selection.ids.has(focused.id) }])),
    }[event.key];
  }
  const reveal =
    focused &&
    ((): void => {
      selection.select([focused.id]);
      send({ type: "revealStep", step: focused.step.id, focus: event.key === "Enter" });
    });
  const callee = focused?.step.callee;
  return {
    "+": camera.zoomIn,
    "=": camera.zoomIn,
    "-": camera.zoomOut,
    "0": camera.fit,
    Enter: reveal,
    " ": reveal,
    o: callee === undefined ? undefined : () => send({ type: "openWorkflow", name: callee }),
    a: () => editing.openPalette(),
    i: editing.goToForm,
    F2: editing.goToForm,
    Delete: editing.remove,
    Backspace: editing.remove,
    Escape: () => selection.select([]),
  }[event.key];
}

export function onCanvasKey(event: KeyboardEvent, parts: Parts): void {
  const action = event.altKey ? undefined : actionFor(event, parts);
  if (!action) return;
  event.preventDefault();
  // The editor would act on the key too.
  event.stopPropagation();
  action();
}
