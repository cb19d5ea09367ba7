import * as z from "zod";
import { isObject } from "../json.ts";
import type { Finding } from "../problems.ts";
import { checkSchemaReferences } from "../schema/check-references.ts";
import { jsonSchema } from "../schema/json-schema.ts";
import { condition, reference, seconds, withRole } from "../schema/roles.ts";
import type { Path } from "../yaml/tree.ts";
import { DEFAULT_PASSAGES, passageLimit } from "./search.ts";

const BUILT_IN_TOOLS = [
  "fetch_url",
  "current_datetime",
  "user_info",
  "wait",
  "ask_person",
  "run_workflow",
  "read_attachment",
] as const;

export const deciderFields = {
  timeout: z
    .number()
    .positive()
    .max(31_536_000)
    .optional()
    .describe("Seconds to wait for a person. After that it is rejected."),
  approvers: z.array(z.string().min(1)).min(1).optional().describe("The only users who may decide."),
};

export const toolSchema = z.strictObject({
  ref: withRole("tool-reference", z.string()).optional().describe("Another step of this workflow."),
  mcp: reference("Connection").optional().describe("An MCP connection, whose tools the agent gets."),
  workflow: reference("Workflow").optional().describe("A workflow, run as a subagent."),
  a2a: reference("Connection").optional().describe("An A2A connection: a remote agent."),
  knowledge: reference("Knowledge")
    .optional()
    .describe("A `Knowledge` document, which the agent can search."),
  builtin: z.enum(BUILT_IN_TOOLS).optional().describe("A tool that comes with Agent Graph."),
  description: z
    .string()
    .optional()
    .describe("Tells the model what the tool is for, in place of the tool's own description."),
  parameters: jsonSchema
    .optional()
    .describe("For `ref`: the arguments. Without it, they are what the step reads."),
  writes_context: z
    .boolean()
    .optional()
    .describe("For `ref`: later steps can read the tool's latest result and names."),
  allow: z
    .array(z.string())
    .optional()
    .describe("For `mcp`, the only tools to offer. For `fetch_url`, the only hosts to reach."),
  public_only: z.boolean().optional().describe("For `fetch_url`: the hosts in `allow` must be public too."),
  https_only: z.boolean().optional().describe("For `fetch_url`: no address or redirect may be plain HTTP."),
  workflows: z
    .array(reference("Workflow"))
    .min(1)
    .optional()
    .describe("For `run_workflow`: those that it may run."),
  limit: passageLimit
    .optional()
    .describe(
      `For \`knowledge\`: the most passages that a search gives. The default is ${DEFAULT_PASSAGES}.`,
    ),
  timeout: seconds
    .optional()
    .describe(
      "For `mcp`, `a2a`, `knowledge` and `fetch_url`, seconds for each call. For `wait` and `ask_person`, the longest wait.",
    ),
  effect: z
    .enum(["read", "write"])
    .optional()
    .describe("For `mcp` and `a2a`: whether a call changes an outside system."),
  idempotent: z.boolean().optional().describe("For `mcp` and `a2a`: repeating a call is harmless."),
  approval: z
    .union([
      z.boolean(),
      z.strictObject({
        when: condition.optional().describe("Ask only if this holds. The arguments are names."),
        editable: z
          .boolean()
          .optional()
          .describe("Whether the person may change the arguments. The default is true."),
        ...deciderFields,
      }),
    ])
    .optional()
    .describe("A person approves, edits or rejects each call before it is made."),
});

export type ToolEntry = z.infer<typeof toolSchema>;

const SOURCES = ["ref", "mcp", "workflow", "a2a", "knowledge", "builtin"] as const;

/** The keys that only some tools take, and those tools. */
const TAKERS: Partial<Record<keyof ToolEntry, string[]>> = {
  description: ["ref", "workflow", "a2a", "knowledge", ...BUILT_IN_TOOLS],
  parameters: ["ref"],
  writes_context: ["ref"],
  allow: ["mcp", "fetch_url"],
  public_only: ["fetch_url"],
  https_only: ["fetch_url"],
  workflows: ["run_workflow"],
  limit: ["knowledge"],
  timeout: ["mcp", "a2a", "knowledge", "fetch_url", "wait", "ask_person"],
  effect: ["mcp", "a2a"],
  idempotent: ["mcp", "a2a"],
};

export function checkTool(tool: ToolEntry, path: Path): Finding[] {
  const [source, other] = SOURCES.filter((key) => tool[key] !== undefined);
  if (!source) return [{ code: "missing-key", path, message: `A tool needs one of ${SOURCES.join(", ")}.` }];
  if (other)
    return [
      {
        code: "invalid-value",
        path: [...path, other],
        onKey: true,
        message: `A tool has "${source}" or "${other}", not both.`,
      },
    ];
  const type = tool.builtin ?? source;
  const findings = Object.entries(TAKERS)
    .filter(([key, takers]) => key in tool && !takers.includes(type))
    .map(
      ([key, takers]): Finding => ({
        code: "unknown-key",
        path: [...path, key],
        onKey: true,
        message: `"${key}" is only for ${takers.join(", ")}.`,
      }),
    );
  if (type === "run_workflow" && !tool.workflows)
    findings.push({
      code: "missing-key",
      path,
      message: 'List the workflows that it may run under "workflows".',
    });
  if (tool.parameters && (tool.parameters.type ?? "object") !== "object") {
    findings.push({
      code: "invalid-value",
      path: [...path, "parameters", "type"],
      message: "A tool's parameters are an object.",
      replacement: "object",
    });
  }
  return [
    ...findings,
    ...(tool.parameters ? checkSchemaReferences(tool.parameters, [...path, "parameters"]) : []),
  ];
}

const OFFERS = ["mcp", "a2a", "workflow", "knowledge", "builtin"] as const;

/** What an entry offers, unless that is a step. The entry may be half typed. */
export function offerOf(
  entry: unknown,
): { type: (typeof OFFERS)[number]; name: string; id: string } | undefined {
  for (const type of OFFERS) {
    const name = isObject(entry) ? entry[type] : undefined;
    if (typeof name === "string") return { type, name, id: `${type}:${name}` };
  }
  return undefined;
}
