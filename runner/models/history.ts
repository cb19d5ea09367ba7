/** A conversation in the shape that the providers' messages are made from. */
import { isObject, type Json, type JsonObject } from "../../language/json.ts";
import { parseJson } from "../../language/parse-json.ts";
import type { AssistantMessage, Message, ToolCall } from "./chat.ts";
import type { Endpoint } from "./endpoint.ts";

export type ToolResult = Extract<Message, { role: "tool" }>;

export interface AssistantTurn {
  role: "assistant";
  content: string;
  calls: ToolCall[];
  /** Only when this very model wrote it: another would refuse its signatures. */
  native?: Json;
  /** In the order of the calls. `position` is the call's place among them. */
  results: (ToolResult & { position: number })[];
}

export type Turn = { role: "user"; content: string } | AssistantTurn;

function assistantTurn(
  { content, calls = [], native }: AssistantMessage,
  later: Message[],
  { spec, model }: Endpoint,
): AssistantTurn {
  const isOwn = native?.provider === spec.provider && native.model === model;
  const results = calls.flatMap(({ id }, position) => {
    const result = later.find((other): other is ToolResult => other.role === "tool" && other.callId === id);
    return result ? [{ ...result, position }] : [];
  });
  return { role: "assistant", content, calls, native: isOwn ? native.message : undefined, results };
}

/**
 * Each result is put with its call, since providers want nothing between the two. A system message in the
 * middle becomes the user's, since most take instructions only at the start.
 */
export function historyOf(messages: Message[], endpoint: Endpoint): { system: string; turns: Turn[] } {
  const instructions: string[] = [];
  const turns: Turn[] = [];
  for (const [index, message] of messages.entries()) {
    if (message.role === "assistant") turns.push(assistantTurn(message, messages.slice(index + 1), endpoint));
    else if (message.role === "system" && turns.length === 0) instructions.push(message.content);
    else if (message.role !== "tool") turns.push({ role: "user", content: message.content });
  }
  return { system: instructions.join("\n\n"), turns };
}

/** Absent for malformed arguments, over which a server would refuse the whole conversation. */
export function argumentsIn(text: string): JsonObject | undefined {
  try {
    const value = parseJson(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
