/** Writes the answers to New Agent as the YAML that a person would have written. */
import { type Document, isScalar } from "yaml";
import type { ToolEntry } from "../steps/tools.ts";
import { literally } from "../templates/literally.ts";
import { toYaml, yamlDocument } from "../yaml/documents.ts";

export interface AgentPlan {
  name: string;
  description: string;
  /** Without it, every caller of the service may use the agent. */
  access?: { owner: string; visibility: "team" | "global" };
  /** A typical request, which is the input's example and the first test case. */
  request: string;
  /** Plain text, never a template. */
  instructions: string;
  /** An `AgentModel`, or `provider/name`. */
  model: string;
  temperature?: number;
  topP?: number;
  maxTokens?: number;
  /** Built-ins, connections, subagents and the project's knowledge. */
  tools: ToolEntry[];
  /** Folders and files for a `Knowledge` document of the agent's own. */
  sources: string[];
  skills: string[];
  remembers: boolean;
  masksPersonalData: boolean;
  maxToolCalls?: number;
}

const STEP = "answer";

function unlessEmpty<Item>(items: Item[]): Item[] | undefined {
  return items.length > 0 ? items : undefined;
}

function workflowOf(plan: AgentPlan, knowledge: string): object {
  const { name, description, request, maxToolCalls, masksPersonalData } = plan;
  const agent = {
    model: plan.model,
    temperature: plan.temperature,
    top_p: plan.topP,
    max_tokens: plan.maxTokens,
    steering: literally(plan.instructions),
    prompt: "{{ input }}",
    memory: plan.remembers ? { turns: 10 } : undefined,
    tools: unlessEmpty([...plan.tools, ...(plan.sources.length > 0 ? [{ knowledge }] : [])]),
    skills: unlessEmpty(plan.skills),
    middleware:
      masksPersonalData || maxToolCalls !== undefined
        ? { mask_pii: masksPersonalData || undefined, max_tool_calls: maxToolCalls }
        : undefined,
  };
  return {
    kind: "Workflow",
    metadata: { name, description: description || undefined },
    spec: {
      access: plan.access,
      input: { type: "string", description: "The request", examples: [request] },
      steps: [{ id: STEP, kind: "AutonomousAgent", agent }],
    },
  };
}

function testsOf({ name, request }: AgentPlan): Document {
  const first = { id: "answers-a-typical-request", input: request, expected: { matches: String.raw`\S` } };
  const tests = yamlDocument({ kind: "Tests", metadata: { name }, spec: { workflow: name, cases: [first] } });
  const matches = tests.getIn(["spec", "cases", 0, "expected", "matches"], true);
  if (isScalar(matches))
    matches.comment = ' Any answer passes. Add "contains: [some words]" to ask for more.';
  return tests;
}

/** `knowledge` is a name that no `Knowledge` document of the project has. */
export function agentYaml(plan: AgentPlan, knowledge: string): string {
  const sources = plan.sources.map((path) => ({ path }));
  const own = { kind: "Knowledge", metadata: { name: knowledge }, spec: { sources } };
  return toYaml([
    yamlDocument(workflowOf(plan, knowledge)),
    ...(sources.length > 0 ? [yamlDocument(own)] : []),
    testsOf(plan),
  ]);
}
