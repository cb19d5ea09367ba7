import type { JsonObject } from "../json.ts";
import { derived } from "../remembered.ts";
import { buildGraph, type Graph } from "./graph.ts";
import { Plan } from "./plan.ts";

/** A workflow's `spec`, compiled. The checker, the picture and the runner all work from this. */
export interface Workflow extends Graph {
  spec: JsonObject;
  plan: Plan;
  /** What runs from `on_error`. */
  errorPlan?: Plan;
  plans: Plan[];
}

export const compileWorkflow = derived((spec: JsonObject): Workflow => {
  const graph = buildGraph(spec);
  const plan = new Plan(graph.start);
  const errorPlan = graph.onError && new Plan([graph.onError]);
  const plans = errorPlan ? [plan, errorPlan] : [plan];
  return {
    ...graph,
    spec,
    plan,
    errorPlan,
    plans,
    sound: graph.sound && !plans.some((one) => one.tooDeepAt),
  };
});
