import type { Node } from "../../language/graph/graph.ts";
import { parametersOf } from "../../language/graph/tools.ts";
import { findOutward } from "../../language/graph/workflow.ts";
import { type JsonObject, toText } from "../../language/json.ts";
import { isWrite } from "../../language/steps/step.ts";
import type { ToolEntry } from "../../language/steps/tools.ts";
import type { StepContext } from "../steps/executor.ts";
import { a2aTool } from "../tools/a2a.ts";
import { askPersonTool, currentDatetime, userInfo, waitTool } from "../tools/built-ins.ts";
import { fetchUrlTool } from "../tools/fetch-url.ts";
import { knowledgeTool } from "../tools/knowledge.ts";
import { readAttachmentTool } from "../tools/read-attachment.ts";
import { mcpTools } from "../tools/mcp.ts";
import type { Tool } from "../tools/tool.ts";
import { runWorkflowTool, workflowTool } from "../tools/workflow.ts";

/** A tool as one agent has it. It is a step (`node`), or has `run`. */
export interface AgentTool extends Omit<Tool, "run">, Partial<Pick<Tool, "run">> {
  entry: ToolEntry;
  node?: Node;
}

function stepTool(ref: string, { parameters }: ToolEntry, context: StepContext): Omit<AgentTool, "entry"> {
  const node = findOutward(context.workflow, ref) as Node;
  const { kind = "", value, body, uses, typed } = node.step;
  const changes = isWrite(node.step) || typed?.definition.changesStore?.(typed.data) === true;
  // What a nested workflow does is not known here.
  const isRead = !changes && !body && !uses.some(({ role }) => role === "Workflow");
  const description = toText(value.description ?? value.title);
  return {
    name: ref,
    kind,
    node,
    isRead,
    description,
    parameters: parametersOf(parameters, node) as JsonObject,
  };
}

function builtInTool(
  { builtin, allow, public_only, https_only, timeout, workflows = [] }: ToolEntry,
  context: StepContext,
): Tool {
  switch (builtin) {
    case "fetch_url":
      return fetchUrlTool({ allow, publicOnly: public_only, httpsOnly: https_only, timeout });
    case "user_info":
      return userInfo;
    case "wait":
      return waitTool(timeout);
    case "ask_person":
      return askPersonTool(timeout);
    case "run_workflow":
      return runWorkflowTool(workflows.map((name) => context.callee(name)));
    case "read_attachment":
      return readAttachmentTool(context.attachments);
    case "current_datetime":
    case undefined:
      return currentDatetime;
  }
}

async function toolsFor(entry: ToolEntry, context: StepContext): Promise<Omit<AgentTool, "entry">[]> {
  const { ref, mcp, a2a, knowledge, workflow, allow, timeout, description } = entry;
  if (ref !== undefined) return [stepTool(ref, entry, context)];
  if (mcp !== undefined) return mcpTools({ connection: mcp, allow, timeout }, context);
  if (a2a !== undefined) return [await a2aTool({ connection: a2a, description, timeout }, context)];
  if (knowledge !== undefined)
    return [knowledgeTool(knowledge, context.resources.knowledge(knowledge).description, entry)];
  return [workflow === undefined ? builtInTool(entry, context) : workflowTool(context.callee(workflow))];
}

/** Providers take at most 64 letters, digits, `_` and `-`. A name that is taken gets its source in front. */
function freeName(wanted: string, source: string | undefined, taken: Map<string, unknown>): string {
  const fit = (name: string): string =>
    name
      .replaceAll(/[^\w-]/g, "_")
      .replace(/^[^a-z_]/i, "_$&")
      .slice(0, 60);
  const base =
    [wanted, `${source ?? "tool"}_${wanted}`].map(fit).find((name) => !taken.has(name)) ?? fit(wanted);
  let name = base;
  for (let number = 2; taken.has(name); number++) name = `${base}_${number}`;
  return name;
}

/** The agent's tools, by the names that its model is given. `own` are the agent's own, such as `load_skill`. */
export async function toolboxOf(
  entries: ToolEntry[],
  own: Tool[],
  context: StepContext,
): Promise<Map<string, AgentTool>> {
  const all: AgentTool[] = [];
  // One after the other, since the journal numbers the calls that list a server's tools.
  for (const entry of entries)
    for (const tool of await toolsFor(entry, context))
      all.push({ ...tool, entry, description: entry.description ?? tool.description });
  const tools = new Map<string, AgentTool>();
  // Steps keep their ids, which tests and rules go by, whatever a server calls its tools.
  for (const tool of [
    ...all.filter(({ node }) => node),
    ...own.map((one) => ({ ...one, entry: {} })),
    ...all.filter(({ node }) => !node),
  ] as AgentTool[]) {
    const name = freeName(tool.name, tool.entry.mcp ?? tool.entry.a2a, tools);
    tools.set(name, { ...tool, name });
  }
  return tools;
}
