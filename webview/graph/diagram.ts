import { type GraphEdge, type GraphNode, type GraphPicture, toolId } from "../../protocol/outline.ts";
import { shortened } from "../../protocol/shorten.ts";

/** `each` is where inline steps start. */
export type MarkerType = "start" | "each" | "end" | "on-error";

export const MARKER_NAMES: Record<MarkerType, string> = {
  start: "START",
  each: "EACH",
  end: "END",
  "on-error": "ON ERROR",
};

export type Shape = {
  id: string;
  /** The shape whose frame it is in. */
  within?: string;
  /** The shape that it hangs off, outside the flow. */
  beside?: string;
  /** The step whose END it is, and that it moves with. */
  follows?: string;
} & ({ type: "step"; step: GraphNode } | { type: MarkerType });

/** One line for all the routes of one type between two shapes, or from an agent to a tool. */
export interface Link {
  id: string;
  source: string;
  target: string;
  type: GraphEdge["type"] | "tool";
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

/** What a run's path knows a node by. Each agent has its own count of a tool that several share. */
export function pathId({ id, tool }: GraphNode): string {
  return tool ? toolId(tool.agent, tool.name) : id;
}

export function linkLabel({ signals }: Link): string {
  const label = signals.join(", ");
  if (label === "default") return "";
  return shortened(label, LABEL_LENGTH);
}

/** What to draw of a picture. Half-typed text may repeat an id, or route to a step that is not there. */
export function toDiagram(picture: GraphPicture): Diagram {
  const shapes = new Map<string, Shape>();
  const links = new Map<string, Link>();
  const marker = (type: MarkerType, id: string = type, within?: string, follows?: string): string => {
    shapes.set(id, { id, type, within, follows });
    return id;
  };
  const connect = (link: Omit<Link, "id">): void => {
    const id = `${link.source}>${link.target}>${link.type}`;
    links.set(id, { ...link, id, signals: [...(links.get(id)?.signals ?? []), ...link.signals] });
  };
  const exists = (step: string): boolean => shapes.has(shapeId(step));

  const drawn = (step: string | undefined): string | undefined =>
    step !== undefined && exists(step) ? shapeId(step) : undefined;
  const begin = (steps: string[], source: () => string): void => {
    for (const to of steps.filter(exists))
      connect({ source: source(), target: shapeId(to), type: "route", to, signals: [] });
  };

  const steps: (Shape & { type: "step" })[] = [];
  for (const step of picture.nodes) {
    if (exists(step.id)) continue;
    steps.push({ id: shapeId(step.id), type: "step", step });
    shapes.set(shapeId(step.id), steps.at(-1) as Shape);
  }
  begin(picture.start, () => marker("start"));
  for (const shape of steps) {
    const { id, step } = shape;
    shape.within = drawn(step.holder);
    shape.beside = drawn(step.tool?.agent ?? (step.position ? undefined : step.about));
    if (step.role === "supervisor") shape.beside = shapes.get("start")?.id;
    if (step.tool && shape.beside !== undefined)
      connect({ source: shape.beside, target: id, type: "tool", to: pathId(step), signals: [] });
    begin(step.start ?? [], () => marker("each", `each:${step.id}`, id));
  }
  for (const { from, to, type, signal } of picture.edges.filter((edge) => exists(edge.from))) {
    const route = { source: shapeId(from), type, from, signals: [signal] };
    const within = shapes.get(route.source)?.within;
    // The bottom of a frame already says that its last step ends there.
    if (to === "END" && within !== undefined && signal === "default") continue;
    // Each step gets an END of its own: lines to a shared one would cross the whole picture.
    if (to === "END") connect({ ...route, target: marker("end", `end:${from}`, within, route.source) });
    else if (exists(to)) connect({ ...route, target: shapeId(to), to });
  }
  if (picture.onError !== undefined && exists(picture.onError)) {
    const to = picture.onError;
    connect({ source: marker("on-error"), target: shapeId(to), type: "failure", to, signals: [] });
  }
  return { shapes: [...shapes.values()], links: [...links.values()] };
}
