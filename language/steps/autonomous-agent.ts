import * as z from "zod";
import { PII_KINDS } from "../pii-kinds.ts";
import type { Finding } from "../problems.ts";
import { file, reference, template, withRole, writtenName } from "../schema/roles.ts";
import { TEXT } from "../schema/types.ts";
import { agentFields, modelField } from "./agent-fields.ts";
import {
  type FailureSignal,
  failuresOf,
  STEP_LIMITS,
  type StepDefinition,
  stepSchema,
} from "./definition.ts";
import { checkTool, toolSchema } from "./tools.ts";

const FAILURES: FailureSignal[] = ["timeout", "parse_error", ...STEP_LIMITS];

const middleware = z.strictObject({
  fallback: z
    .array(reference("AgentModel"))
    .min(1)
    .optional()
    .describe("Models to try, in order, when the agent's own is unavailable."),
  max_tool_calls: z
    .int()
    .min(1)
    .optional()
    .describe("Past this many calls in all, the model is told to answer with what it has."),
  max_calls_per_tool: z.int().min(1).optional().describe("The same, for each tool."),
  keep_tool_results: z
    .int()
    .min(1)
    .optional()
    .describe("Older tool results than these are replaced by a short notice."),
  max_result_length: z
    .int()
    .min(100)
    .optional()
    .describe("A tool's result is cut, visibly, at this many characters. The default is 20,000."),
  mask_pii: z
    .union([z.boolean(), z.array(z.enum(PII_KINDS)).min(1)])
    .optional()
    .describe("Hides personal data in the prompt, the memory and tool results before the model sees them."),
});

const schema = stepSchema(z.literal("AutonomousAgent"), {
  agent: z
    .strictObject({
      model: modelField,
      steering: template.describe("The standing instructions."),
      steering_files: z.array(file).optional().describe("Markdown files that are added to the instructions."),
      tools: z.array(toolSchema).optional().describe("What the model may call."),
      outcome: z
        .strictObject({
          enum: z
            .array(withRole("signal", z.string().min(1)))
            .optional()
            .describe("The ways that it can end. Each needs a route."),
          output_key: writtenName
            .optional()
            .describe("A name for the final answer. The default is `<id>_result`."),
        })
        .optional()
        .describe("How the agent ends."),
      max_iterations: z
        .int()
        .min(1)
        .max(10_000)
        .optional()
        .describe("The most turns of the model. The default is 8."),
      token_budget: z.int().min(1).nullable().optional().describe("The most tokens for all its turns."),
      middleware: middleware.optional().describe("Safeguards around the model and its tools."),
      ...agentFields,
    })
    .describe("The model, its instructions and its tools."),
});

export type AutonomousStep = z.infer<typeof schema>;

function check({ agent }: AutonomousStep): Finding[] {
  const reserved = [...failuresOf({ failures: FAILURES }), "exhausted"];
  const outcomes = (agent.outcome?.enum ?? []).flatMap((outcome, index): Finding | [] => {
    const message = `"${outcome}" is how a failure is routed. Give the outcome another name.`;
    return reserved.includes(outcome)
      ? { code: "reserved-name", path: ["agent", "outcome", "enum", index], message }
      : [];
  });
  return [
    ...outcomes,
    ...(agent.tools ?? []).flatMap((tool, index) => checkTool(tool, ["agent", "tools", index])),
  ];
}

export const autonomousAgent: StepDefinition<AutonomousStep> = {
  schema,
  help: "Lets a model call tools until it has an answer. The result is that answer, and the signal its outcome.",
  icon: "hubot",
  blocks: ["agent"],
  snippet: [
    "agent:",
    "  model: ${2:default}",
    "  steering: ${3:Resolve the request with your tools.}",
    "  tools:",
    "    - builtin: ${4:current_datetime}",
  ],
  failures: FAILURES,
  notATool: true,
  signals: ({ agent }) => ({
    declared: agent.outcome?.enum?.length ? [...new Set(agent.outcome.enum)] : ["default"],
  }),
  writesOutside: ({ agent }) =>
    agent.tools?.some((tool) => (tool.mcp ?? tool.a2a) !== undefined && tool.effect !== "read") ?? false,
  names({ id, agent }) {
    const name = agent.outcome?.output_key;
    return [
      {
        name: name ?? `${id}_result`,
        from: [],
        at: name === undefined ? ["id"] : ["agent", "outcome", "output_key"],
      },
    ];
  },
  tools: ({ agent }) =>
    (agent.tools ?? []).flatMap(({ ref, description, parameters, writes_context }, index) =>
      ref === undefined
        ? []
        : {
            ref,
            description,
            parameters,
            writesContext: writes_context === true,
            at: ["agent", "tools", index],
          },
    ),
  defaultModelAt: ({ agent }) => (agent.model === undefined ? [["agent"]] : []),
  resultType: () => TEXT,
  summary: ({ agent: { model = "default", tools = [] } }) =>
    `${model} · ${tools.length} ${tools.length === 1 ? "tool" : "tools"}`,
  check,
};
