import type { Node, Route } from "../../language/graph/graph.ts";
import { stepsById, type Workflow } from "../../language/graph/workflow.ts";
import { valueAt } from "../../language/json.ts";
import { severityOf } from "../../language/problems.ts";
import { reachedFrom } from "../../language/project/calls.ts";
import { checkDocument } from "../../language/project/check.ts";
import type { Document, DocumentFile } from "../../language/project/document.ts";
import type { Project } from "../../language/project/project.ts";
import { END } from "../../language/steps/definition.ts";
import { definitionOf } from "../../language/steps/registry.ts";
import { lineStart } from "../../language/yaml/lines.ts";
import { type Located, locate } from "../../language/yaml/tree.ts";
import type { GraphEdge, GraphPicture, GraphReply } from "../../protocol/outline.ts";
import { rangeOf, uriOf } from "../places.ts";
import type { Opened } from "../workspace.ts";
import { itemsOf } from "./outline.ts";
import { DrawnNodes } from "./picture-nodes.ts";
import { textOf } from "./picture-labels.ts";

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

function workflowsIn(file: DocumentFile): Document[] {
  return file.documents.filter(({ kind }) => kind === "Workflow");
}

function pictureOf(
  document: Document,
  workflow: Workflow,
  drawn: DrawnNodes,
  project: Project,
): GraphPicture {
  const isDrawn = (id: string): boolean => id === END || stepsById(workflow).has(id);
  const [, ...callees] = reachedFrom(document, project).keys();
  return {
    workflow: document.name,
    description: document.description,
    start: workflow.start.map(({ id }) => id).filter(isDrawn),
    onError: workflow.onError?.id,
    nodes: drawn.nodes,
    edges: drawn.flow.flatMap((node) => edgesOf(node, node.list)).filter(({ to }) => isDrawn(to)),
    callees: callees.map((callee) => ({
      uri: uriOf(callee.file.path),
      name: callee.name,
      index: workflowsIn(callee.file).indexOf(callee),
    })),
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

export function workflowNamed(file: DocumentFile, name: string, index: number): Document | undefined {
  const workflows = workflowsIn(file);
  // Two may share a name while one is a fresh copy of the other.
  return [workflows[index], ...workflows].find((candidate) => candidate?.name === name) ?? workflows[index];
}

export function graphOf({ file, project }: Opened, name: string, index: number): GraphReply {
  const document = workflowNamed(file, name, index) ?? file.documents.find(({ kind }) => !kind);
  return document ? graphOfDocument(document, project) : { problems: [] };
}

export function graphOfDocument(document: Document, project: Project): GraphReply {
  const stepAt = stepFinder(document, itemsOf(document, "steps"));
  const workflow = document.isReadable ? document.workflow : undefined;
  const drawn = workflow && new DrawnNodes(document, workflow);
  const innerAt = drawn?.innerFinder();
  return {
    picture: drawn && pictureOf(document, workflow, drawn, project),
    problems: checkDocument(document, project).map((problem) => ({
      severity: severityOf(problem),
      message: problem.message,
      range: rangeOf(document.file, problem),
      step: innerAt?.(problem.start) ?? stepAt(problem.start),
    })),
  };
}
