import type OpenAI from "openai";
import type { ChatRequest } from "../chat.ts";
import type { Endpoint } from "../endpoint.ts";
import { type AssistantTurn, argumentsIn, historyOf } from "../history.ts";
import { enforcedForm, replySchema } from "../wire/reply-schema.ts";
import { toolsOf } from "../wire/tools.ts";

export type Body = OpenAI.ChatCompletionCreateParamsStreaming;
type Native = { tool_calls: Partial<OpenAI.ChatCompletionMessageFunctionToolCall>[] };

function exchangeOf({ content, calls, native, results }: AssistantTurn): Body["messages"] {
  if (calls.length === 0) return [{ role: "assistant", content }];
  const own = native as Native | undefined;
  const tool_calls = calls.map(({ id, name, arguments: written }, position) => ({
    id,
    type: "function" as const,
    ...own?.tool_calls[position],
    function: {
      ...own?.tool_calls[position]?.function,
      name,
      arguments: argumentsIn(written) ? written : "{}",
    },
  }));
  return [
    { role: "assistant", content: content || null, ...own, tool_calls },
    ...results.map(({ position, callId, content: result }) => ({
      role: "tool" as const,
      tool_call_id: tool_calls[position]?.id ?? callId,
      content: result,
    })),
  ];
}

function responseFormat(request: ChatRequest, endpoint: Endpoint): Body["response_format"] {
  const form = enforcedForm(request, endpoint.isOwnAddress);
  if (form.type === "json" && !form.schema) return { type: "json_object" };
  const schema = replySchema(form);
  // Strict mode refuses optional fields, which an author's schema may have.
  const naming = form.type === "choice" ? { name: "choice", strict: true } : { name: "reply" };
  return schema && { type: "json_schema", json_schema: { ...naming, schema: { ...schema } } };
}

export function bodyOf(endpoint: Endpoint, request: ChatRequest): Body {
  const { max_tokens: limit, reasoning, ...sampling } = request.sampling;
  const { system, turns } = historyOf(request.messages, endpoint);
  return {
    model: endpoint.model,
    messages: [
      ...(system === "" ? [] : [{ role: "system" as const, content: system }]),
      ...turns.flatMap((turn): Body["messages"] => (turn.role === "user" ? [turn] : exchangeOf(turn))),
    ],
    ...sampling,
    [endpoint.maxTokensField]: limit,
    reasoning_effort: reasoning === "off" ? "none" : reasoning,
    response_format: responseFormat(request, endpoint),
    tools: toolsOf(request, ({ name, description, parameters }) => ({
      type: "function",
      function: { name, description, parameters },
    })),
    stream: true,
    stream_options: { include_usage: true },
  };
}
