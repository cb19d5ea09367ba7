import type { JsonObject } from "../json.ts";
import { derived } from "../remembered.ts";
import type { Path } from "../yaml/tree.ts";
import { buildGraph, type Graph, type Node } from "./graph.ts";
import { Plan } from "./plan.ts";

/** A workflow's `spec`, or a step's inline steps, compiled. The checker, the picture and the runner all work from this. */
export interface Workflow extends Graph {
  spec: JsonObject;
  plan: Plan;
  /** What runs from `on_error`. */
  errorPlan?: Plan;
  plans: Plan[];
  /** For inline steps: the step that holds them. */
  holder?: Node;
}

function compile(spec: JsonObject, stepsPath: Path, holder?: Node): Workflow {
  const graph = buildGraph(spec, stepsPath);
  const plan = new Plan(graph.start);
  const errorPlan = graph.onError && new Plan([graph.onError]);
  const plans = errorPlan ? [plan, errorPlan] : [plan];
  const sound = graph.sound && !plans.some((one) => one.tooDeepAt);
  const workflow: Workflow = { ...graph, spec, plan, errorPlan, plans, sound, holder };
  for (const node of graph.nodes) {
    const { body, tools } = node.step;
    node.list = workflow;
    if (body) node.body = compile(body.spec, [...node.path, ...body.at], node);
    for (const use of tools) findOutward(workflow, use.ref)?.callers.push({ agent: node, use });
  }
  return workflow;
}

export const compileWorkflow = derived((spec: JsonObject) => compile(spec, ["spec", "steps"]));

/** The workflow and all the inline lists in it, each before those that it holds. */
export const listsOf: (workflow: Workflow) => Workflow[] = derived((workflow) => [
  workflow,
  ...workflow.nodes.flatMap(({ body }) => (body ? listsOf(body) : [])),
]);

/** Every step, inline ones too. */
export const stepsOf = derived((root: Workflow): Node[] =>
  listsOf(root).length === 1 ? root.nodes : listsOf(root).flatMap(({ nodes }) => nodes),
);

/** Ids are unique across a workflow's lists. Of two steps that share one, the first is taken. */
export const stepsById = derived((root: Workflow): Map<string, Node> => {
  if (listsOf(root).length === 1) return root.byId;
  const byId = new Map<string, Node>();
  for (const node of stepsOf(root)) if (node.id !== "" && !byId.has(node.id)) byId.set(node.id, node);
  return byId;
});

/** The step of that id in this list, or in one around it. */
export function findOutward({ byId, holder }: Workflow, id: string): Node | undefined {
  return byId.get(id) ?? (holder && findOutward(holder.list, id));
}

/** A step, then the steps that it is inline in, from the inside out. */
export function withHolders(node: Node): Node[] {
  return node.list.holder ? [node, ...withHolders(node.list.holder)] : [node];
}

export function rootOf(workflow: Workflow): Workflow {
  return workflow.holder ? rootOf(workflow.holder.list) : workflow;
}
