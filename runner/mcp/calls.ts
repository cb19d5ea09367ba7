/** MCP's requests as calls of a run: journaled, timed and cancelled by the engine. */
import { type Json, type JsonObject, toText } from "../../language/json.ts";
import type { Retry } from "../../language/steps/definition.ts";
import { didYouMean, quoteAll } from "../../language/suggest.ts";
import { Failure } from "../failure.ts";
import { quoting } from "../http/failures.ts";
import type { CallChannel, StepContext } from "../steps/executor.ts";
import { argumentsFault } from "./arguments.ts";
import type { Link } from "./link.ts";
import type { ListedTool } from "./listed-tool.ts";
import { answerOf } from "./result.ts";
import { McpSession, serverLabel } from "./session.ts";

/** A first start by `npx` or `uvx` includes a download. */
export const DEFAULT_TIMEOUT_SECONDS = 120;

export interface McpSettings {
  connection: string;
  timeout?: number;
  retry?: Retry;
}

async function linkTo(connection: string, context: StepContext, channel: CallChannel): Promise<Link> {
  const server = context.resources.mcpServer(connection);
  // Workflows in different files may mean different servers by one name.
  const key = JSON.stringify(["mcp", connection, server]);
  const session = await channel.shared(key, async () => new McpSession(connection, server));
  return session.link(channel.signal);
}

function pick(connection: string, tools: ListedTool[], name: string): ListedTool {
  const tool = tools.find((candidate) => candidate.name === name);
  if (tool) return tool;
  const names = tools.map((other) => other.name);
  const advice = names.length === 0 ? "It has none at all." : `Its tools are ${quoteAll(names)}.`;
  const { message } = didYouMean(`${serverLabel(connection)} has no tool "${name}".`, name, names, advice);
  throw new Failure("invalid_graph", message);
}

/** The tools of these names, or all. Only they go into the journal. */
export function listTools(
  { connection, timeout = DEFAULT_TIMEOUT_SECONDS, retry }: McpSettings,
  names: string[] | undefined,
  context: StepContext,
): Promise<ListedTool[]> {
  return context.call({
    request: { connection, method: "tools/list", ...(names && { tools: names }) },
    timeoutSeconds: timeout,
    retry,
    isLookup: true,
    async send(channel) {
      const tools = await (await linkTo(connection, context, channel)).tools(channel.signal);
      return { response: names ? [...new Set(names)].map((name) => pick(connection, tools, name)) : tools };
    },
    accept: (tools) => tools,
  });
}

export async function callTool(
  { connection, timeout = DEFAULT_TIMEOUT_SECONDS, retry }: McpSettings,
  tool: ListedTool,
  args: JsonObject,
  context: StepContext,
): Promise<Json> {
  const fault = argumentsFault(tool, args);
  if (fault) throw new Failure("invalid_input", `The arguments do not fit the tool "${tool.name}". ${fault}`);
  return context.call({
    request: { connection, tool: tool.name, arguments: args },
    timeoutSeconds: timeout,
    retry,
    writes: !tool.isRead,
    idempotent: tool.isIdempotent,
    async send(channel) {
      const link = await linkTo(connection, context, channel);
      return { response: answerOf(await link.call(tool, args, channel.signal)) };
    },
    accept({ result, is_error }) {
      if (is_error)
        throw new Failure("node_error", `The tool "${tool.name}" failed${quoting(toText(result))}`);
      return result;
    },
  });
}
