import { once } from "node:events";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import * as z from "zod";
import { startProcess } from "../../runner/processes/start.ts";
import { startServer } from "./servers.ts";

export const EVERYTHING = createRequire(import.meta.url).resolve(
  "@modelcontextprotocol/server-everything/dist/index.js",
);

/** The reference server listens on every interface and has no setting for that. */
const ON_LOOPBACK = `
  import { Server } from "node:net";
  const { listen } = Server.prototype;
  Server.prototype.listen = function () {
    return listen.call(this, 0, "127.0.0.1", () => process.stdout.write(JSON.stringify(this.address()) + "\\n"));
  };
  console.log = () => {};`;

/** The MCP project's reference server, over `sse` or `streamableHttp`. */
export async function startEverything(transport) {
  const args = ["--import", `data:text/javascript,${encodeURIComponent(ON_LOOPBACK)}`, EVERYTHING, transport];
  const child = await startProcess({ command: process.execPath, args, env: {}, cwd: process.cwd() });
  const [line] = await once(createInterface(child.stdout), "line");
  const { address, port } = JSON.parse(line);
  return {
    url: `http://${address}:${port}/${transport === "sse" ? "sse" : "mcp"}`,
    close: () => child.close(),
  };
}

/** A server on the official SDK that speaks only the revisions without a handshake. */
export function startHandshakeless() {
  const handler = createMcpHandler(
    () => {
      const server = new McpServer({ name: "new", version: "1.0.0" });
      server.registerTool("shout", { inputSchema: z.object({ text: z.string() }) }, ({ text }) => ({
        content: [{ type: "text", text: text.toUpperCase() }],
      }));
      return server;
    },
    { legacy: "reject" },
  );
  return startServer(async ({ method, url, headers, body }, response) => {
    const request = new Request(`http://${headers.host}${url}`, { method, headers, body: body || undefined });
    const answer = await handler.fetch(request);
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    await pipeline(Readable.from(answer.body ?? []), response);
  });
}

export function tool(name, annotations = {}, inputSchema = {}) {
  return { name, annotations, inputSchema: { type: "object", ...inputSchema } };
}

/**
 * A Streamable HTTP server for what the reference server never does. `list(cursor)` gives a page of tools.
 * `call(params, response, number)` gives a result, or writes the response itself and gives nothing.
 */
export async function startScripted({ list, call }) {
  const sent = (method) =>
    server.requests
      .map(({ body }) => JSON.parse(body || "{}"))
      .filter((message) => message.method === method);
  const server = await startServer(async (request, response) => {
    if (request.method !== "POST") return { status: request.method === "DELETE" ? 200 : 405, body: "" };
    const { id, method, params } = JSON.parse(request.body);
    if (id === undefined) return { status: 202, body: "" };
    const answers = {
      initialize: () => ({
        protocolVersion: params.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: "scripted", version: "1" },
      }),
      "tools/list": () => list(params?.cursor),
      "tools/call": () => call(params, response, sent(method).length),
    };
    const result = await answers[method]();
    return result && { headers: { "mcp-session-id": "one" }, body: { jsonrpc: "2.0", id, result } };
  });
  return { ...server, sent };
}
