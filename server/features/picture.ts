import type { Node, Route } from "../../language/graph/graph.ts";
import type { Workflow } from "../../language/graph/workflow.ts";
import { type Json, valueAt } from "../../language/json.ts";
import { severityOf } from "../../language/problems.ts";
import { checkDocument } from "../../language/project/check.ts";
import type { Document } from "../../language/project/document.ts";
import { END } from "../../language/steps/definition.ts";
import { definitionOf } from "../../language/steps/registry.ts";
import { lineStart } from "../../language/yaml/lines.ts";
import { type Located, locate } from "../../language/yaml/tree.ts";
import type { GraphEdge, GraphNode, GraphPicture, GraphReply } from "../../protocol/outline.ts";
import { rangeOf } from "../places.ts";
import type { Opened } from "../workspace.ts";
import { contentRange, itemsOf } from "./outline.ts";

const SUMMARY_LENGTH = 120;

function textOf(value: Json | undefined): string | undefined {
  return typeof value === "string" ? value : undefined;
}

function nodeOf({ id, step }: Node, located: Located, document: Document): GraphNode {
  const { kind, typed, value } = step;
  const [x, y] = ["x", "y"].map((axis) => valueAt(document.value, ["metadata", "layout", id, axis]));
  return {
    id,
    kind: kind ?? "",
    icon: kind ? definitionOf(kind).icon : "question",
    title: textOf(value.title),
    description: textOf(value.description),
    group: textOf(value.group),
    summary: (typed?.definition.summary(typed.data) ?? "")
      .slice(0, SUMMARY_LENGTH)
      .toWellFormed()
      .replaceAll(/\s+/g, " ")
      .trim(),
    position: typeof x === "number" && typeof y === "number" ? { x, y } : undefined,
    range: contentRange(document.file, located),
  };
}

function edgesOf(node: Node, { plans }: Workflow): GraphEdge[] {
  const typeOf = (route: Route, target?: Node): GraphEdge["type"] => {
    if (route.type === "failure") return "failure";
    if (target && plans.some((plan) => plan.leadsBack(node, target))) return "back";
    return route.written ? "route" : "next";
  };
  const from = node.id;
  const { kind } = node.step;
  // Until it is valid, a Response counts as a step that may run on. Drawn so, the picture would jump while it is typed.
  const responds = kind !== undefined && definitionOf(kind).responds;
  const routes = [...node.routes.values()].filter(({ written }) => written || !responds);
  const edges = routes.flatMap((route): GraphEdge[] => [
    ...route.targets.map((target) => ({
      from,
      to: target.id,
      signal: route.signal,
      type: typeOf(route, target),
    })),
    ...(route.ends ? [{ from, to: END, signal: route.signal, type: typeOf(route) }] : []),
  ]);
  return responds ? [...edges, { from, to: END, signal: "default", type: "route" }] : edges;
}

function pictureOf(document: Document, workflow: Workflow, items: Located[]): GraphPicture {
  const isDrawn = (id: string): boolean => id === END || workflow.byId.has(id);
  const nodes = [...workflow.byId.values()].filter(({ id }) => id !== END);
  return {
    workflow: document.name,
    description: textOf(valueAt(document.value, ["metadata", "description"])),
    start: workflow.start.map(({ id }) => id).filter(isDrawn),
    onError: workflow.onError?.id,
    nodes: nodes.map((node) => nodeOf(node, items[node.index] as Located, document)),
    edges: nodes.flatMap((node) => edgesOf(node, workflow)).filter(({ to }) => isDrawn(to)),
  };
}

/** The step whose lines hold an offset. Both are in file order, so one pass serves all the problems. */
function stepFinder(document: Document, items: Located[]): (offset: number) => string | undefined {
  let index = -1;
  const startOf = (item: Located | undefined): number =>
    item ? lineStart(document.file.text, item.start) : Infinity;
  const listEnd = locate(document.yaml.root, ["spec", "steps"]).end;
  return (offset) => {
    while (startOf(items[index + 1]) <= offset) index++;
    return offset <= listEnd ? textOf(valueAt(items[index]?.node.value, ["id"])) : undefined;
  };
}

export function graphOf({ file, project }: Opened, name: string, index: number): GraphReply {
  const workflows = file.documents.filter(({ kind }) => kind === "Workflow");
  const document =
    workflows.find((candidate) => candidate.name === name) ??
    workflows[index] ??
    file.documents.find(({ kind }) => !kind);
  if (!document) return { problems: [] };
  const items = itemsOf(document, "steps");
  const stepAt = stepFinder(document, items);
  const { workflow } = document;
  return {
    picture: document.isReadable && workflow ? pictureOf(document, workflow, items) : undefined,
    problems: checkDocument(document, project).map((problem) => ({
      severity: severityOf(problem),
      message: problem.message,
      range: rangeOf(file, problem),
      step: stepAt(problem.start),
    })),
  };
}
