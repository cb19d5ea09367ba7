import { type Box, centre, type Point, type Size } from "./layout/topology.ts";

export type Viewport = Point & { zoom: number };

export const MIN_ZOOM = 0.005;
/** Below this, a step's name cannot be read. */
const READABLE_ZOOM = 0.6;
const MARGIN = 16;

function centred(point: Point, pane: Size, zoom: number): Viewport {
  return { x: pane.width / 2 - point.x * zoom, y: pane.height / 2 - point.y * zoom, zoom };
}

/** The whole picture, however small that makes it, and never enlarged. */
export function fitAll(bounds: Box, pane: Size): Viewport {
  const zoom = Math.min(
    1,
    (pane.width - 2 * MARGIN) / bounds.width,
    (pane.height - 2 * MARGIN) / bounds.height,
  );
  return centred(centre(bounds), pane, Math.max(MIN_ZOOM, zoom));
}

/** The whole picture if it can then be read, else the part around its first step. */
export function fitReadably(bounds: Box, pane: Size): Viewport {
  const all = fitAll(bounds, pane);
  if (all.zoom >= READABLE_ZOOM) return all;
  const zoom = Math.min(0.85, Math.max(READABLE_ZOOM, (pane.width - 2 * MARGIN) / bounds.width));
  // A layout has its first step at x = 0.
  const x = bounds.width * zoom <= pane.width ? centre(bounds).x : 0;
  const top = Math.max(MARGIN, (pane.height - bounds.height * zoom) / 2);
  return { x: pane.width / 2 - x * zoom, y: top - bounds.y * zoom, zoom };
}

export function closeUp(box: Box, pane: Size): Viewport {
  return centred(centre(box), pane, READABLE_ZOOM);
}

/** Centres a box along each axis on which it is out of sight. */
export function bringIntoView(box: Box, viewport: Viewport, pane: Size): Viewport {
  const { x, y, zoom } = viewport;
  const middle = centred(centre(box), pane, zoom);
  const shows = (start: number, length: number, room: number): boolean =>
    start >= 0 && start + length <= room;
  return {
    x: shows(x + box.x * zoom, box.width * zoom, pane.width) ? x : middle.x,
    y: shows(y + box.y * zoom, box.height * zoom, pane.height) ? y : middle.y,
    zoom,
  };
}
