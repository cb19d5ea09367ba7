import type { Node } from "../graph/graph.ts";
import { findOutward } from "../graph/workflow.ts";
import { valueAt } from "../json.ts";
import { UserError } from "../problems.ts";
import { definitionOf } from "../steps/registry.ts";
import { offerOf } from "../steps/tools.ts";
import type { Path } from "../yaml/tree.ts";
import type { Draft } from "./draft.ts";

const toolsOf = (agent: Node): Path => [...agent.path, "agent", "tools"];

export function addTool(draft: Draft, agentId: string, id: string): void {
  const [agent, { step }] = [draft.step(agentId), draft.step(id)];
  if (step.kind && definitionOf(step.kind).notATool)
    throw new UserError(`A step of kind ${step.kind} cannot be a tool.`);
  if (!findOutward(agent.list, id)) throw new UserError(`"${id}" is in a list that "${agentId}" cannot see.`);
  const tools = draft.list(toolsOf(agent));
  if (!tools.some((tool) => valueAt(tool, ["ref"]) === id))
    draft.set(toolsOf(agent), [...tools, { ref: id }]);
}

export function removeTools(draft: Draft, agent: Node, names: Set<unknown>): void {
  const tools = draft.list(toolsOf(agent));
  const kept = tools.filter((tool) => !names.has(valueAt(tool, ["ref"]) ?? offerOf(tool)?.id));
  if (kept.length < tools.length) draft.set(toolsOf(agent), kept.length > 0 ? kept : undefined);
}
