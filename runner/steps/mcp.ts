import { isObject } from "../../language/json.ts";
import type { McpStep } from "../../language/steps/mcp.ts";
import { renderValue } from "../../language/templates/render.ts";
import { Failure } from "../failure.ts";
import { callTool, listTools } from "../mcp/calls.ts";
import type { ListedTool } from "../mcp/listed-tool.ts";
import type { Executor } from "./executor.ts";

export const mcp: Executor<McpStep> = {
  async run({ mcp: settings }, context) {
    const args = renderValue(settings.arguments ?? {}, context.names);
    if (!isObject(args))
      throw new Failure("invalid_input", '"arguments" must give an object, with a field for each argument.');
    const [tool] = (await listTools(settings, [settings.tool], context)) as [ListedTool];
    return { result: await callTool(settings, tool, args, context) };
  },
};
