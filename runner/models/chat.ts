import type { JsonSchema } from "../../language/schema/json-schema.ts";
import type { Usage } from "../../protocol/events.ts";
import type { Endpoint } from "./endpoint.ts";
import { askMock } from "./mock.ts";
import type { Json, JsonObject } from "../../language/json.ts";

/** `arguments` is JSON text as the model wrote it, which may be malformed. `id` is unique in the conversation. */
export type ToolCall = { id: string; name: string; arguments: string };

export type AssistantMessage = {
  role: "assistant";
  content: string;
  calls?: ToolCall[];
  /** The provider's own form of the message, with its signatures. It goes back to the same model unchanged. */
  native?: { provider: string; model: string; message: Json };
};

export type Message =
  | { role: "system" | "user"; content: string }
  | AssistantMessage
  | { role: "tool"; callId: string; name: string; content: string; isError?: boolean };

/** `parameters` is a JSON Schema of an object. */
export type ToolSpec = { name: string; description: string; parameters: JsonObject };

export type Sampling = { temperature?: number; top_p?: number; max_tokens?: number };

/** The form that the reply is asked to take. */
export type ReplyForm =
  | { type: "text" }
  /** `sample` is what the mock model fills: the author's schema, or what the step reads from the reply. */
  | { type: "json"; schema?: JsonSchema; sample: JsonSchema }
  | { type: "choice"; choices: string[] };

export interface ChatRequest {
  messages: Message[];
  sampling: Sampling;
  /** The sampling settings that the step itself wrote, so that a refusal can point at the right file. */
  overridden: string[];
  form: ReplyForm;
  tools?: ToolSpec[];
}

export interface ChatReply {
  text: string;
  calls?: ToolCall[];
  native?: AssistantMessage["native"];
  /** The reply was cut at `max_tokens`. */
  isCut: boolean;
  tokens?: { input: number; output: number };
  notes: string[];
}

export interface Channel {
  signal: AbortSignal;
  onText(piece: string): void;
}

function estimateTokens(text: string): number {
  return Math.ceil(text.length / 4);
}

export async function chat(
  endpoint: Endpoint,
  request: ChatRequest,
  channel: Channel,
): Promise<ChatReply & { usage: Usage }> {
  const isMock = endpoint.spec.provider === "mock";
  const reply = isMock
    ? askMock(request, channel)
    : await (await import("./openai.ts")).askOpenAi(endpoint, request, channel);
  // Without a count, a token limit could never be reached.
  const { input, output } = reply.tokens ?? {
    input: estimateTokens(request.messages.map(({ content }) => content).join("")),
    output: estimateTokens(reply.text),
  };
  if (!reply.tokens && !isMock) reply.notes.push("The server gave no token counts, so they are estimated.");
  const { price = { input: 0, output: 0 } } = endpoint.spec;
  const cost = (input * price.input + output * price.output) / 1_000_000;
  return {
    ...reply,
    usage: { input_tokens: input, output_tokens: output, total_tokens: input + output, cost },
  };
}
