import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export interface InstantModel {
  url: string;
  requests: number;
  close(): void;
}

/** OpenAI's chat completions on loopback, streamed or whole. It repeats the last message. */
export async function startInstantModel(): Promise<InstantModel> {
  const server = createServer((request, response) => {
    void json(request).then((body) => {
      const { messages, stream } = body as { messages: { content: string }[]; stream?: boolean };
      model.requests++;
      const message = { role: "assistant", content: `You asked: ${messages.at(-1)?.content}` };
      const choice = { index: 0, finish_reason: "stop", ...(stream ? { delta: message } : { message }) };
      const usage = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 };
      const answer = JSON.stringify({ choices: [choice], usage });
      response.setHeader("content-type", stream ? "text/event-stream" : "application/json");
      response.end(stream ? `data: ${answer}\n\ndata: [DONE]\n\n` : answer);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const model = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests: 0,
    close: (): void => void server.close(),
  };
  return model;
}
