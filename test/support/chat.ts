import { chat } from "../../runner/models/chat.ts";
import { endpointOf } from "../../runner/models/endpoint.ts";

export const WEATHER = {
  name: "weather",
  description: "The weather in a city.",
  parameters: { type: "object", properties: { city: { type: "string" } }, required: ["city"] },
};

export const user = (content) => ({ role: "user", content });

export function endpointFor(spec, values = {}) {
  const variables = { get: (name) => values[name], expand: (text) => text, unset: (name) => new Error(name) };
  return { ...endpointOf("m", { model: "m", ...spec }, variables), origin: { file: "model.yaml", line: 1 } };
}

/** One request to the model of `spec`. The reply comes with the `pieces` that were streamed. */
export async function chatWith(
  spec,
  { signal = new AbortController().signal, onText, ...request } = {},
  lent = {},
) {
  const pieces = [];
  const reply = await chat(
    { ...endpointFor(spec), ...lent },
    { messages: [user("hi")], sampling: {}, overridden: [], form: { type: "text" }, ...request },
    { signal, onText: onText ?? ((piece) => pieces.push(piece)) },
  );
  return { ...reply, pieces };
}

/** The messages that follow a reply with calls: the reply itself, and a result for each call. */
export function answered({ text, calls, native }, content = "sunny") {
  return [
    { role: "assistant", content: text, calls, native },
    ...calls.map(({ id, name }) => ({ role: "tool", callId: id, name, content })),
  ];
}

export function failureOf(asking) {
  return asking.then(
    (reply) => Promise.reject(new Error(`No failure, but ${JSON.stringify(reply)}`)),
    (error) => error.detail ?? Promise.reject(error),
  );
}

/** An answer for `startServer`: server-sent events, named after their `type` if they have one. */
export function events(...all) {
  const body = all.map(
    (data) => `${data.type ? `event: ${data.type}\n` : ""}data: ${JSON.stringify(data)}\n\n`,
  );
  return { headers: { "content-type": "text/event-stream" }, body: body.join("") };
}

export const refusal = (status, message, headers = {}) => ({ status, headers, body: { error: { message } } });
