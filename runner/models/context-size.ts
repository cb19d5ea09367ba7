/** Token counts before a server has given any, and what they say about the model's context. */
import type { ChatRequest, ToolCall } from "./chat.ts";
import type { Endpoint } from "./endpoint.ts";

const CHARACTERS_PER_TOKEN = 4;
/** The estimate is rough, so the warning comes early. */
const NEARLY_FULL = 0.8;
const OVERFLOW =
  /context[ _](?:length|window|size|limit)|too many tokens|(?:prompt|input) is too long|token count.*exceeds|exceeds token limit/i;

export function estimateTokens(text: string, calls: ToolCall[] = []): number {
  const length = calls.reduce((sum, call) => sum + call.name.length + call.arguments.length, text.length);
  return Math.ceil(length / CHARACTERS_PER_TOKEN);
}

export function estimatePrompt({ messages, tools = [] }: ChatRequest): number {
  return estimateTokens(
    [...messages.map(({ content }) => content), ...tools.map((tool) => JSON.stringify(tool))].join(""),
    messages.flatMap((message) => (message.role === "assistant" ? (message.calls ?? []) : [])),
  );
}

/** A server that cuts a prompt counts only what it kept, so the larger of its count and ours is taken. */
export function crowdingNote({ spec }: Endpoint, request: ChatRequest, counted = 0): string | undefined {
  const { context_size: size } = spec;
  if (size === undefined) return undefined;
  const prompt = Math.max(counted, estimatePrompt(request));
  if (prompt < size * NEARLY_FULL) return undefined;
  const outlook =
    prompt > size ? "the server may have dropped part of it" : "little room is left for the conversation";
  return `The prompt has about ${prompt} tokens and "context_size" is ${size}: ${outlook}.`;
}

/** Some servers say that the prompt is too long. Others drop the start of the prompt and then complain of the rest. */
export function overflowAdvice({ spec }: Endpoint, request: ChatRequest, said: string): string | undefined {
  const prompt = estimatePrompt(request);
  const { context_size: size } = spec;
  const isSaid = OVERFLOW.test(said);
  if (!isSaid && (size === undefined || prompt < size)) return undefined;
  const sizes = `about ${prompt} tokens${size === undefined ? "" : `, and "context_size" is ${size}`}`;
  const larger = spec.provider === "ollama" ? "raise OLLAMA_CONTEXT_LENGTH" : "use a larger context";
  return `The prompt is ${isSaid ? "" : "probably "}too long for this model (${sizes}). Shorten it, or ${larger}.`;
}
