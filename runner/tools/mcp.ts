import { callTool, listTools } from "../mcp/calls.ts";
import type { StepContext } from "../steps/executor.ts";
import type { Tool } from "./tool.ts";

/** A server's tools under its own names: those in `allow`, or all. A resumed run gets the same ones. */
export async function mcpTools(
  { allow, ...settings }: { connection: string; allow?: string[]; timeout?: number },
  context: StepContext,
): Promise<Tool[]> {
  return (await listTools(settings, allow, context)).map((tool) => ({
    kind: "MCP",
    name: tool.name,
    description: tool.description,
    parameters: tool.parameters,
    isRead: tool.isRead,
    run: (args, callContext) => callTool(settings, tool, args, callContext),
  }));
}
