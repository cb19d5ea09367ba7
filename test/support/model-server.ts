import { startServer } from "./servers.ts";

function sendChunk(response, choices, usage) {
  if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(`data: ${JSON.stringify({ object: "chat.completion.chunk", choices, usage })}\n\n`);
}

function sendCalls(stream, { calls, text }, turn) {
  if (text) stream.write(text);
  for (const [index, { name, args = {}, id = `call_${turn}_${index}` }] of calls.entries()) {
    const written = typeof args === "string" ? args : JSON.stringify(args);
    stream.delta({ tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] });
    for (const piece of [written.slice(0, 3), written.slice(3)])
      stream.delta({ tool_calls: [{ index, function: { arguments: piece } }] });
  }
  stream.end("tool_calls");
}

/**
 * A fake of OpenAI's chat completions, at the wire; `url` ends in /v1. `answer(body, stream, count)` returns a
 * text or a list of pieces to stream, `{calls: [{name, args}], text}`, or `{status, headers, body}`. `args` given
 * as text are sent as they are. Or it returns nothing, and uses `stream.write(piece)`, `stream.delta(fields)` and
 * `stream.end()` in its own time.
 */
export async function startModelServer(answer) {
  const server = await startServer(async (request, response, count) => {
    request.json = JSON.parse(request.body);
    const stream = {
      delta: (delta) => sendChunk(response, [{ index: 0, delta }]),
      write: (content) => stream.delta({ content }),
      end(finish_reason = "stop") {
        sendChunk(response, [{ index: 0, delta: {}, finish_reason }]);
        sendChunk(response, [], { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 });
        response.end("data: [DONE]\n\n");
      },
      drop: () => response.end(),
    };
    const reply = await answer(request.json, stream, count);
    if (reply?.calls) return sendCalls(stream, reply, count);
    if (typeof reply !== "string" && !Array.isArray(reply)) return reply;
    for (const piece of [reply].flat()) stream.write(piece);
    stream.end();
    return undefined;
  });
  return { ...server, url: `${server.url}/v1` };
}
