import type { ModelSpec, Provider } from "../../language/documents/agent-model.ts";
import type { JsonSchema } from "../../language/schema/json-schema.ts";
import type { Usage } from "../../protocol/events.ts";
import { crowdingNote, estimatePrompt, estimateTokens } from "./context-size.ts";
import { costOf, requirePrice } from "./cost.ts";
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

export type Sampling = Pick<ModelSpec, "temperature" | "top_p" | "max_tokens" | "reasoning">;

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

/** `input` includes the tokens read from and written to a cache, and `output` those spent on reasoning. */
export type Tokens = { input: number; output: number; cacheRead?: number; cacheWrite?: number };

export interface ChatReply {
  text: string;
  calls?: ToolCall[];
  native?: AssistantMessage["native"];
  /** The reply was cut at `max_tokens`. */
  isCut: boolean;
  tokens?: Tokens;
  notes: string[];
}

export interface Channel {
  signal: AbortSignal;
  onText(piece: string): void;
}

export type Ask = (endpoint: Endpoint, request: ChatRequest, channel: Channel) => Promise<ChatReply>;

/** Each SDK is loaded when a run first needs it. */
function adapterOf(provider: Provider): Promise<{ ask: Ask }> {
  switch (provider) {
    case "mock":
      return Promise.resolve({ ask: async (_endpoint, request, channel) => askMock(request, channel) });
    case "anthropic":
      return import("./anthropic/ask.ts");
    case "gemini":
      return import("./gemini/ask.ts");
    case "vscode":
      return import("./editor/ask.ts");
    case "openai":
    case "azure":
    case "ollama":
    case "litellm":
      return import("./openai/ask.ts");
  }
}

export async function chat(
  endpoint: Endpoint,
  request: ChatRequest,
  channel: Channel,
): Promise<ChatReply & { usage: Usage }> {
  const { provider } = endpoint.spec;
  await requirePrice(endpoint);
  const reply = await (await adapterOf(provider)).ask(endpoint, request, channel);
  // Without a count, a token limit could never be reached.
  const tokens = reply.tokens ?? {
    input: estimatePrompt(request),
    output: estimateTokens(reply.text, reply.calls),
  };
  if (!reply.tokens && provider !== "mock")
    reply.notes.push("The server gave no token counts, so they are estimated.");
  const { input, output } = tokens;
  const crowding = crowdingNote(endpoint, request, input);
  if (crowding) reply.notes.push(crowding);
  const cost = (await costOf(endpoint, tokens)) ?? 0;
  return {
    ...reply,
    usage: { input_tokens: input, output_tokens: output, total_tokens: input + output, cost },
  };
}
