/** All that the workflows call, on loopback. Each answers at once. */
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { times } from "./project.ts";

type Message = { role: string; content: string };
type Call = { id?: number; method: string; params: Record<string, unknown> };

/** With tools, it calls the first as often as the task's last word says. Without, it counts the messages. */
function modelTurn({ messages, tools }: { messages: Message[]; tools?: { function: object }[] }): object {
  const made = messages.filter(({ role }) => role === "tool").length;
  if (!tools) return { content: String(messages.length) };
  if (made === Number(messages[1]?.content.split(" ").at(-1))) return { content: String(made) };
  const call = { ...tools[0]?.function, arguments: "{}" };
  return { tool_calls: [{ index: 0, id: `call_${made}`, type: "function", function: call }] };
}

function remoteResult({ method, params }: Call, query: URLSearchParams): unknown {
  const tool = (index: number): object => ({ name: `echo${index}`, inputSchema: { type: "object" } });
  return {
    initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: "bench", version: "1" } },
    "tools/list": { tools: times(Number(query.get("tools")), tool) },
    "tools/call": { content: [], structuredContent: params.arguments },
    "message/send": { ...(params.message as object), role: "agent" },
  }[method];
}

function answerTo({ origin, pathname, searchParams }: URL, body: string): unknown {
  if (pathname === "/echo") return JSON.parse(body);
  if (pathname === "/search")
    return { results: [{ title: searchParams.get("q"), url: origin, content: "" }] };
  if (pathname.endsWith("card.json")) {
    const about = { name: "echo", description: "", version: "1", capabilities: {}, skills: [] };
    const modes = { defaultInputModes: [], defaultOutputModes: [] };
    return { ...about, ...modes, url: `${origin}/a2a`, protocolVersion: "0.3.0" };
  }
  const call = JSON.parse(body) as Call;
  const result = remoteResult(call, searchParams);
  const error = { code: -32_601, message: "No such method" };
  return { jsonrpc: "2.0", id: call.id, ...(result ? { result } : { error }) };
}

export async function startServices(): Promise<{ url: string; close(): void }> {
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      const url = new URL(`http://${request.headers.host}${request.url}`);
      if (url.pathname === "/chat/completions") {
        const delta = modelTurn(JSON.parse(body) as Parameters<typeof modelTurn>[0]);
        const chunk = JSON.stringify({ choices: [{ index: 0, finish_reason: "stop", delta }] });
        response.setHeader("content-type", "text/event-stream").end(`data: ${chunk}\n\ndata: [DONE]\n\n`);
      } else if (url.pathname === "/mcp" && !body.includes('"id"'))
        response.writeHead(body ? 202 : 405).end();
      else response.setHeader("content-type", "application/json").end(JSON.stringify(answerTo(url, body)));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close: () => server.close() };
}
