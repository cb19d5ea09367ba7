import type { ChatRequest, ToolSpec } from "../chat.ts";

/** The tools in a provider's form. Servers refuse an empty list, so there is then none. */
export function toolsOf<Tool>(
  { tools = [] }: ChatRequest,
  convert: (tool: ToolSpec) => Tool,
): Tool[] | undefined {
  return tools.length > 0 ? tools.map(convert) : undefined;
}
