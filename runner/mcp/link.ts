/** The only way in to the SDK, so that it loads with the first MCP call and not before. */
import { setImmediate as nextTurn } from "node:timers/promises";
import {
  type CallToolResult,
  Client,
  ProtocolError,
  SdkHttpError,
  type Tool,
} from "@modelcontextprotocol/client";
import type { JsonObject } from "../../language/json.ts";
import manifest from "../../package.json" with { type: "json" };
import { untilAborted } from "../concurrency/abort.ts";
import { Failure } from "../failure.ts";
import type { McpServer } from "../secrets/connections.ts";
import { failureOf } from "./failures.ts";
import { SseWire, StreamableHttpWire } from "./http.ts";
import type { ListedTool } from "./listed-tool.ts";
import { StdioWire } from "./stdio.ts";
import type { Wire } from "./wire.ts";

const MOST_PAGES = 100;
/** The engine times each call, so the SDK's own minute must not cut one short. */
const UNTIMED = { timeout: 2 ** 31 - 1 };

function listed({ name, title, description, inputSchema, annotations }: Tool): ListedTool {
  return {
    name,
    description: description ?? title ?? "",
    parameters: inputSchema as JsonObject,
    isRead: annotations?.readOnlyHint === true,
    isIdempotent: annotations?.idempotentHint === true,
  };
}

async function wireTo(who: string, server: McpServer): Promise<Wire> {
  if (server.transport === "stdio") return StdioWire.open(who, server);
  return server.transport === "sse" ? new SseWire(who, server) : new StreamableHttpWire(who, server);
}

/** One live connection to a server. */
export class Link {
  private readonly who: string;
  private readonly wire: Wire;
  private readonly client: Client;
  private known: ListedTool[] | undefined;

  private constructor(who: string, wire: Wire, mode: "legacy" | "auto") {
    this.who = who;
    this.wire = wire;
    // The empty logger keeps the SDK off the command line's output.
    this.client = new Client(
      { name: manifest.name, version: manifest.version },
      { versionNegotiation: { mode }, logger: {} },
    );
    this.client.setNotificationHandler("notifications/tools/list_changed", () => {
      this.known = undefined;
    });
  }

  /**
   * Begins with `initialize`, since some servers exit when asked anything else first. One that refuses it may
   * speak only the revisions that have no handshake, and is tried again with those.
   */
  static async open(who: string, server: McpServer, signal: AbortSignal): Promise<Link> {
    let failure: Failure | undefined;
    for (const mode of ["legacy", "auto"] as const) {
      const link = new Link(who, await wireTo(who, server), mode);
      try {
        await untilAborted(link.client.connect(link.wire.transport, UNTIMED), signal);
        return link;
      } catch (error) {
        failure ??= failureOf(error, who, link.wire);
        await link.close();
        if (!(error instanceof ProtocolError || (error instanceof SdkHttpError && error.status === 400)))
          break;
      }
    }
    throw failure;
  }

  get isBroken(): boolean {
    return this.wire.failure !== undefined;
  }

  /** The name and version that the server gives. */
  get title(): string {
    const { title, name = "", version = "" } = this.client.getServerVersion() ?? {};
    return `${title ?? name} ${version}`.trim();
  }

  async tools(signal: AbortSignal): Promise<ListedTool[]> {
    this.known ??= await this.explaining(this.listTools(signal));
    return this.known;
  }

  call(tool: ListedTool, args: JsonObject, signal: AbortSignal): Promise<CallToolResult> {
    // Given no definition, the SDK would list the tools itself, and repeat the call after some errors.
    const toolDefinition = { name: tool.name, inputSchema: tool.parameters as Tool["inputSchema"] };
    const options = { ...UNTIMED, signal, toolDefinition };
    return this.explaining(this.client.callTool({ name: tool.name, arguments: args }, options));
  }

  async close(): Promise<void> {
    // The SDK hands over its notice of a cancellation only some ticks after the abort.
    await nextTurn();
    await this.wire.close();
  }

  private explaining<Result>(request: Promise<Result>): Promise<Result> {
    return request.catch((error: unknown) => {
      throw failureOf(error, this.who, this.wire);
    });
  }

  private async listTools(signal: AbortSignal): Promise<ListedTool[]> {
    if (!this.client.getServerCapabilities()?.tools) return [];
    const tools = new Map<string, ListedTool>();
    const followed = new Set<string | undefined>();
    let cursor: string | undefined;
    // A cursor that comes again leads only to pages that have been read.
    while (!followed.has(cursor)) {
      if (followed.size === MOST_PAGES)
        throw new Failure("node_error", `${this.who} lists more than ${MOST_PAGES} pages of tools.`);
      followed.add(cursor);
      const params = cursor === undefined ? {} : { cursor };
      const page = await this.client.request({ method: "tools/list", params }, { ...UNTIMED, signal });
      for (const tool of page.tools) tools.set(tool.name, listed(tool));
      cursor = page.nextCursor;
    }
    return [...tools.values()];
  }
}
