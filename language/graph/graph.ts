import { asList, type Json, type JsonObject } from "../json.ts";
import { END, failuresOf, type ToolUse } from "../steps/definition.ts";
import { definitionOf } from "../steps/registry.ts";
import { readStep, type Step } from "../steps/step.ts";
import type { Path } from "../yaml/tree.ts";
import type { Workflow } from "./workflow.ts";

export interface Node {
  id: string;
  /** Its place in the file. */
  index: number;
  /** From the document's root. */
  path: Path;
  step: Step;
  /** A tool or a note that no route leads to. It is no part of the flow. */
  isAside: boolean;
  /** The list of steps that it is in, and its own inline steps. */
  list: Workflow;
  body?: Workflow;
  /** The agents that have it as a tool. */
  callers: { agent: Node; use: ToolUse }[];
  routes: Map<string, Route>;
  incoming: Route[];
}

export interface Route {
  from: Node;
  signal: string;
  targets: Node[];
  /** A path ends here, perhaps beside other targets. */
  ends: boolean;
  /** False for the route to the next step in the file. */
  written: boolean;
  /** Only a `result` route carries the step's result and names. */
  type: "result" | "failure" | "exhausted";
}

export interface Graph {
  nodes: Node[];
  byId: Map<string, Node>;
  start: Node[];
  onError?: Node;
  /** Every step is valid and every route leads somewhere, so what follows from the routes can be trusted. */
  sound: boolean;
}

function runsOn({ signals, routes }: Step): boolean {
  return signals.open ? routes.size === 0 : signals.declared.includes("default") && !routes.has("default");
}

function addRoute(from: Node, signal: string, targets: Node[], ends: boolean, written: boolean): void {
  const { value, kind, signals } = from.step;
  const isExhausted =
    signal === "exhausted" && value.max_visits !== undefined && !signals.declared.includes(signal);
  const type = failuresOf(kind && definitionOf(kind)).includes(signal)
    ? "failure"
    : isExhausted
      ? "exhausted"
      : "result";
  const route: Route = { from, signal, targets, ends, written, type };
  from.routes.set(signal, route);
  for (const target of targets) target.incoming.push(route);
}

/** Builds as much of the graph as the spec allows, however broken it is. */
export function buildGraph(spec: JsonObject, stepsPath: Path): Graph {
  const steps = Array.isArray(spec.steps) ? spec.steps.map(readStep) : [];
  const nodes = steps.map(
    (step, index): Node => ({
      id: step.id,
      index,
      path: [...stepsPath, index],
      step,
      isAside: false,
      // Set once the list is compiled.
      list: undefined as unknown as Workflow,
      body: undefined,
      callers: [],
      routes: new Map(),
      incoming: [],
    }),
  );
  const byId = new Map<string, Node>();
  for (const node of nodes) if (node.id !== "" && !byId.has(node.id)) byId.set(node.id, node);

  let sound = byId.size === nodes.length && steps.every((step) => step.typed);
  const find = (ids: Json[]): Node[] => {
    const found = new Set<Node>();
    for (const id of ids) {
      const node = typeof id === "string" ? byId.get(id) : undefined;
      if (node) found.add(node);
      else sound = false;
    }
    return [...found];
  };
  for (const node of nodes) {
    for (const [signal, ids] of node.step.routes) {
      addRoute(node, signal, find(ids.filter((id) => id !== END)), ids.includes(END), true);
    }
  }
  const [onError] = find(asList(spec.on_error));
  const written = spec.start === undefined ? undefined : find(asList(spec.start));
  const toolIds = new Set(steps.flatMap((step) => step.toolIds));
  // Backwards, so that each step knows the next one that is neither a tool nor a note.
  let next: Node | undefined;
  for (const node of nodes.toReversed()) {
    const { kind } = node.step;
    const isPassedOver = toolIds.has(node.id) || (kind !== undefined && definitionOf(kind).isRemark === true);
    node.isAside = isPassedOver && node.incoming.length === 0 && node !== onError && !written?.includes(node);
    if (!node.isAside && runsOn(node.step)) addRoute(node, "default", next ? [next] : [], !next, false);
    if (!isPassedOver) next = node;
  }
  const start = written ?? (next ? [next] : []);
  return { nodes, byId, start, onError, sound };
}

export function targetsOf(node: Node): Node[] {
  const targets: Node[] = [];
  for (const route of node.routes.values()) for (const target of route.targets) targets.push(target);
  return targets;
}
