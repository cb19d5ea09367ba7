import * as z from "zod";
import { reference, template, templates } from "../schema/roles.ts";
import { callFields, type StepDefinition, stepSchema } from "./definition.ts";

const schema = stepSchema(z.literal("MCP"), {
  mcp: z
    .strictObject({
      connection: reference("Connection").describe("A `Connection` of type `mcp`."),
      tool: z.string().min(1).describe("The tool's name. Test the connection to have the names completed."),
      arguments: z
        .union([z.record(z.string(), templates), template])
        .optional()
        .describe("The tool's arguments by name, or one template that gives them all."),
      ...callFields,
    })
    .describe("The tool to call."),
});

export type McpStep = z.infer<typeof schema>;

export const mcp: StepDefinition<McpStep> = {
  schema,
  help: "Calls one tool of an MCP server. The result is the tool's structured content, or else its text.",
  icon: "plug",
  blocks: ["mcp"],
  snippet: ["mcp:", "  connection: ${2:server}", "  tool: ${3:tool}"],
  failures: ["timeout"],
  // Only the server can say that a tool just reads, and nothing connects before a run.
  writesOutside: () => true,
  resultType: () => undefined,
  summary: (step) => `${step.mcp.connection}: ${step.mcp.tool}`,
};
