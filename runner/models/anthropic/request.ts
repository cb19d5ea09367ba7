import type Anthropic from "@anthropic-ai/sdk";
import { transformJSONSchema } from "@anthropic-ai/sdk/lib/transform-json-schema";
import { asList, isObject } from "../../../language/json.ts";
import type { ChatRequest, Sampling } from "../chat.ts";
import type { Endpoint } from "../endpoint.ts";
import { type AssistantTurn, argumentsIn, historyOf } from "../history.ts";
import { enforcedForm, replySchema } from "../wire/reply-schema.ts";
import { toolsOf } from "../wire/tools.ts";

export type Body = Anthropic.MessageCreateParamsStreaming &
  Pick<Sampling, "temperature" | "top_p"> & { output_config: Anthropic.OutputConfig };

/** The API wants a limit. Reasoning counts towards it, and only what is written is paid for. */
const DEFAULT_MAX_TOKENS = 32_000;

function exchangeOf({ content, calls, native, results }: AssistantTurn): Anthropic.MessageParam[] {
  const blocks = (native as Anthropic.ContentBlockParam[] | undefined) ?? [
    { type: "text", text: content },
    ...calls.map(({ id, name, arguments: written }) => ({
      type: "tool_use" as const,
      id,
      name,
      input: argumentsIn(written) ?? {},
    })),
  ];
  const uses = blocks.filter((block) => block.type === "tool_use");
  // A blank text, and a message with nothing in it, are refused.
  const said = blocks.filter((block) => block.type !== "text" || block.text.trim() !== "");
  const answers = results.map(({ position, callId, content: result, isError }) => ({
    type: "tool_result" as const,
    tool_use_id: uses[position]?.id ?? callId,
    content: result,
    is_error: isError,
  }));
  const messages = [
    { role: "assistant", content: said },
    { role: "user", content: answers },
  ] as Anthropic.MessageParam[];
  return messages.filter((message) => message.content.length > 0);
}

/** Structured output allows only the listed properties, which would leave such an object empty or short. */
function hasOpenObject(schema: unknown): boolean {
  if (typeof schema !== "object" || schema === null) return false;
  if (isObject(schema) && asList(schema.type).includes("object")) {
    const listed: unknown[] = Object.keys(schema.properties ?? {});
    const hasUnlisted = asList(schema.required).some((name) => !listed.includes(name));
    if (listed.length === 0 || hasUnlisted || schema.additionalProperties || schema.patternProperties)
      return true;
  }
  return Object.values(schema).some(hasOpenObject);
}

function formatOf(request: ChatRequest, endpoint: Endpoint): Anthropic.JSONOutputFormat | undefined {
  const schema = replySchema(enforcedForm(request, endpoint.isOwnAddress));
  if (!schema || hasOpenObject(schema)) return undefined;
  try {
    // Moves the keywords that the API refuses into descriptions.
    return { type: "json_schema", schema: transformJSONSchema(schema) };
  } catch {
    // A part without a type cannot be put in the API's terms.
    return undefined;
  }
}

export function bodyOf(endpoint: Endpoint, request: ChatRequest): Body {
  const { max_tokens = DEFAULT_MAX_TOKENS, reasoning, ...sampling } = request.sampling;
  const { system, turns } = historyOf(request.messages, endpoint);
  return {
    model: endpoint.model,
    system: system || undefined,
    messages: turns.flatMap((turn): Body["messages"] => (turn.role === "user" ? [turn] : exchangeOf(turn))),
    max_tokens,
    ...sampling,
    thinking: reasoning && { type: reasoning === "off" ? "disabled" : "adaptive" },
    output_config: {
      effort: reasoning === "off" ? undefined : reasoning,
      format: formatOf(request, endpoint),
    },
    tools: toolsOf(request, ({ name, description, parameters }) => ({
      name,
      description,
      input_schema: { ...parameters, type: "object" },
    })),
    stream: true,
  };
}

/** The current version of the API has no `temperature` or `top_p`. The one before keeps them, for models that do. */
export function apiVersionFor({ temperature, top_p }: Sampling): string {
  return (temperature ?? top_p) === undefined ? "2026-10-21" : "2023-06-01";
}
