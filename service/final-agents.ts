import type { Node } from "../language/graph/graph.ts";
import { compileWorkflow } from "../language/graph/workflow.ts";
import type { JsonObject } from "../language/json.ts";
import { derived } from "../language/remembered.ts";
import { type AgentStep, replyFormat } from "../language/steps/agent.ts";

function endsAPath({ routes, step }: Node): boolean {
  return step.kind === "Response" || [...routes.values()].some(({ ends }) => ends);
}

/** Whether its reply ends the path, or goes straight to a Response that is nothing but that reply. */
function isPassedOutAsItIs({ id, routes, step }: Node): boolean {
  if (step.kind !== "Agent" || replyFormat(step.typed?.data as AgentStep) !== "text") return false;
  const { targets: [next, other] = [], ends = false } = routes.get("default") ?? {};
  if (!next) return ends;
  const { response, status } = next.step.value;
  const name = typeof response === "string" ? /^\{\{\s*([\w.-]+)\s*\}\}$/.exec(response)?.[1] : undefined;
  const isReply = name === "previous" || name === `steps.${id}`;
  return !ends && !other && next.step.kind === "Response" && status !== "failed" && isReply;
}

/** These steps and all that lead to them, without passing through `barrier`. */
function leadingTo(steps: Node[], barrier?: Node): Set<Node> {
  const found = new Set(steps.filter((node) => node !== barrier));
  for (const node of found) for (const { from } of node.incoming) if (from !== barrier) found.add(from);
  return found;
}

/**
 * The ids of the agents whose text reaches the output unchanged and unchecked, which are all that a caller may see
 * streaming. A branch that runs beside one could add to its text, or fail the run on a check of its own.
 */
export const finalAgents = derived((spec: JsonObject): Set<string> => {
  const { nodes, start } = compileWorkflow(spec);
  const routes = [{ targets: start, ends: false }, ...nodes.flatMap((node) => [...node.routes.values()])];
  const forks = routes.filter(({ targets, ends }) => targets.length + Number(ends) > 1);
  const runsAlone = (agent: Node): boolean => {
    const before = leadingTo([agent]);
    const bypassing = leadingTo(nodes.filter(endsAPath), agent);
    return !forks.some(
      ({ targets, ends }) =>
        targets.some((node) => before.has(node)) && (ends || targets.some((node) => bypassing.has(node))),
    );
  };
  return new Set(nodes.filter((node) => isPassedOutAsItIs(node) && runsAlone(node)).map(({ id }) => id));
});
