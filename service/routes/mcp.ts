import { hash } from "node:crypto";
import { isObject, type Json, type JsonObject } from "../../language/json.ts";
import manifest from "../../package.json" with { type: "json" };
import { workflowParameters } from "../../runner/tools/workflow.ts";
import type { DeployedWorkflow } from "../../runner/versions/deployed.ts";
import { mainOf } from "../catalog.ts";
import { asRefusal } from "../refusal.ts";
import { type Exchange, type Route, route } from "./route.ts";
import { hasFailed, prepare, runWhileConnected, textOf } from "./starting.ts";
import type { CallToolResult, Tool } from "@modelcontextprotocol/server";

/** A name that had to change gets a suffix, so that no two become one. */
function toolName({ name }: DeployedWorkflow): string {
  const plain = name.replaceAll(/[^\w-]/g, "_").slice(0, 64);
  return plain === name ? name : `${plain.slice(0, 55)}_${hash("sha256", name).slice(0, 8)}`;
}

function toolOf(workflow: DeployedWorkflow): Tool {
  const main = mainOf(workflow);
  return {
    name: toolName(workflow),
    description: main.description ?? `Runs the workflow "${main.name}".`,
    inputSchema: workflowParameters(main).parameters as Tool["inputSchema"],
  };
}

async function callTool(
  exchange: Exchange,
  name: string,
  args: JsonObject,
  signal: AbortSignal,
): Promise<CallToolResult> {
  const { permissions, log } = exchange;
  try {
    const found = permissions.workflows("discover").find((one) => toolName(one) === name);
    const workflow = permissions.workflow(found?.name ?? name, "use");
    const input: Json | undefined = workflowParameters(mainOf(workflow)).takesFields ? args : args.input;
    const view = await runWhileConnected(
      exchange,
      await prepare(exchange, workflow, { input }),
      undefined,
      signal,
    );
    const output = view.output as Json;
    return {
      content: [{ type: "text", text: textOf(view) }],
      ...(view.status === "completed" && isObject(output) && { structuredContent: output }),
      isError: hasFailed(view),
    };
  } catch (error) {
    return { content: [{ type: "text", text: asRefusal(error, log).message }], isError: true };
  }
}

export const mcpRoute: Route = route({
  id: "mcp",
  method: "POST",
  path: "/mcp",
  summary: "MCP over Streamable HTTP, without sessions. Each workflow that the caller may run is a tool.",
  scopes: ["agent:run"],
  media: "text/event-stream",
  async handle(exchange) {
    const { createMcpHandler, Server } = await import("@modelcontextprotocol/server");
    const handler = createMcpHandler(() => {
      const server = new Server(
        { name: "agentgraph", version: manifest.version },
        { capabilities: { tools: {} } },
      );
      server.setRequestHandler("tools/list", () => ({
        tools: exchange.permissions.workflows("use").map(toolOf),
      }));
      server.setRequestHandler("tools/call", ({ params }, { mcpReq }) =>
        callTool(exchange, params.name, (params.arguments ?? {}) as JsonObject, mcpReq.signal),
      );
      return server;
    });
    return handler.fetch(exchange.http.req.raw);
  },
});
