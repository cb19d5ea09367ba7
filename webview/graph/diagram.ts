import type { GraphEdge, GraphNode, GraphPicture } from "../../protocol/outline.ts";

export type MarkerType = "start" | "end" | "on-error";

export type Shape = { id: string } & ({ type: "step"; step: GraphNode } | { type: MarkerType });

/** One line for all the routes of one type between two shapes. */
export interface Link {
  id: string;
  source: string;
  target: string;
  type: GraphEdge["type"];
  /** The steps at its ends. A marker is none. */
  from?: string;
  to?: string;
  signals: string[];
}

export interface Diagram {
  shapes: Shape[];
  links: Link[];
}

const LABEL_LENGTH = 24;

/** Prefixed, so that no name a user picks collides with a marker's. */
export function shapeId(step: string): string {
  return `step:${step}`;
}

export function linkLabel({ signals }: Link): string {
  const label = signals.join(", ");
  if (label === "default") return "";
  return label.length > LABEL_LENGTH ? `${label.slice(0, LABEL_LENGTH - 1)}…` : label;
}

/** What to draw of a picture. Half-typed text may repeat an id, or route to a step that is not there. */
export function toDiagram(picture: GraphPicture): Diagram {
  const shapes = new Map<string, Shape>();
  const links = new Map<string, Link>();
  const marker = (type: MarkerType, id: string = type): string => {
    shapes.set(id, { id, type });
    return id;
  };
  const connect = (link: Omit<Link, "id">): void => {
    const id = `${link.source}>${link.target}>${link.type}`;
    links.set(id, { ...link, id, signals: [...(links.get(id)?.signals ?? []), ...link.signals] });
  };
  const exists = (step: string): boolean => shapes.has(shapeId(step));

  for (const step of picture.nodes) {
    if (!exists(step.id)) shapes.set(shapeId(step.id), { id: shapeId(step.id), type: "step", step });
  }
  for (const to of picture.start.filter(exists)) {
    connect({ source: marker("start"), target: shapeId(to), type: "route", to, signals: [] });
  }
  for (const { from, to, type, signal } of picture.edges.filter((edge) => exists(edge.from))) {
    const route = { source: shapeId(from), type, from, signals: [signal] };
    // Each step gets an END of its own: lines to a shared one would cross the whole picture.
    if (to === "END") connect({ ...route, target: marker("end", `end:${from}`) });
    else if (exists(to)) connect({ ...route, target: shapeId(to), to });
  }
  if (picture.onError !== undefined && exists(picture.onError)) {
    const to = picture.onError;
    connect({ source: marker("on-error"), target: shapeId(to), type: "failure", to, signals: [] });
  }
  return { shapes: [...shapes.values()], links: [...links.values()] };
}
