import { type Content, type GenerateContentConfig, type Part, ThinkingLevel } from "@google/genai/web";
import type { ChatRequest } from "../chat.ts";
import type { Endpoint } from "../endpoint.ts";
import { type AssistantTurn, argumentsIn, historyOf } from "../history.ts";
import { enforcedForm, replySchema } from "../wire/reply-schema.ts";
import { toolsOf } from "../wire/tools.ts";

export interface Body {
  model: string;
  contents: Content[];
  config: GenerateContentConfig;
}

/** Gemini refuses a call without a signature. This one stands for a call that another model made. */
const FOREIGN_SIGNATURE = "skip_thought_signature_validator";
const LEVELS = { low: ThinkingLevel.LOW, medium: ThinkingLevel.MEDIUM, high: ThinkingLevel.HIGH };

function exchangeOf({ content, calls, native, results }: AssistantTurn): Content[] {
  const parts: Part[] = (native as Part[] | undefined) ?? [
    ...(content === "" ? [] : [{ text: content }]),
    ...calls.map(({ id, name, arguments: written }, position) => ({
      functionCall: { id, name, args: argumentsIn(written) ?? {} },
      thoughtSignature: position === 0 ? FOREIGN_SIGNATURE : undefined,
    })),
  ];
  const made = parts.flatMap(({ functionCall }) => functionCall ?? []);
  const responses = results.map(({ position, name, content: result, isError }) => ({
    functionResponse: { id: made[position]?.id, name, response: { [isError ? "error" : "output"]: result } },
  }));
  return [
    { role: "model", parts },
    { role: "user", parts: responses },
  ].filter((message) => message.parts.length > 0);
}

export function bodyOf(endpoint: Endpoint, request: ChatRequest): Body {
  const { temperature, top_p, max_tokens, reasoning } = request.sampling;
  const { system, turns } = historyOf(request.messages, endpoint);
  // Only some of the models take a schema beside tools.
  const form = enforcedForm(request, false);
  const schema = replySchema(form);
  const functionDeclarations = toolsOf(request, ({ name, description, parameters }) => ({
    name,
    description,
    parametersJsonSchema: parameters,
  }));
  return {
    model: endpoint.model,
    contents: turns.flatMap((turn) =>
      turn.role === "user" ? [{ role: "user", parts: [{ text: turn.content }] }] : exchangeOf(turn),
    ),
    config: {
      systemInstruction: system || undefined,
      temperature,
      topP: top_p,
      maxOutputTokens: max_tokens,
      thinkingConfig:
        reasoning && (reasoning === "off" ? { thinkingBudget: 0 } : { thinkingLevel: LEVELS[reasoning] }),
      responseMimeType: schema || form.type === "json" ? "application/json" : undefined,
      responseJsonSchema: schema,
      tools: functionDeclarations && [{ functionDeclarations }],
      // Otherwise the SDK sends further requests by itself.
      automaticContinuation: false,
    },
  };
}
