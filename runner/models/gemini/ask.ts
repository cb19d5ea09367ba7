// The web build, since the one for Node takes keys, projects and addresses from the environment.
import {
  FinishReason,
  type GenerateContentResponseUsageMetadata,
  GoogleGenAI,
  type Part,
} from "@google/genai/web";
import type { Json } from "../../../language/json.ts";
import type { Answer, Ending } from "../answer.ts";
import type { Ask, Tokens } from "../chat.ts";
import { budgetingReasoning, IN_WORDS_ONLY, leavingOut } from "../wire/concessions.ts";
import { exchange } from "../wire/exchange.ts";
import { SDK_OPTIONS } from "../wire/transport.ts";
import { type Body, bodyOf } from "./request.ts";

/** Any other reason is a filter's. */
const FINISHES = new Map<string | undefined, Ending["finish"]>([
  [FinishReason.STOP, "whole"],
  // Not one of Google's, but some compatible servers end a call with it.
  ["FUNCTION_CALL", "whole"],
  [FinishReason.MAX_TOKENS, "cut"],
  [FinishReason.CONTINUATION, "cut"],
  [FinishReason.MALFORMED_FUNCTION_CALL, "malformed"],
  [FinishReason.MALFORMED_RESPONSE, "malformed"],
  [FinishReason.UNEXPECTED_TOOL_CALL, "malformed"],
  [FinishReason.OTHER, undefined],
  [FinishReason.FINISH_REASON_UNSPECIFIED, undefined],
  [undefined, undefined],
]);

function tokensOf(usage: GenerateContentResponseUsageMetadata): Tokens {
  return {
    input: (usage.promptTokenCount ?? 0) + (usage.toolUsePromptTokenCount ?? 0),
    output: (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0),
    cacheRead: usage.cachedContentTokenCount ?? 0,
  };
}

async function receive(client: GoogleGenAI, body: Body, answer: Answer): Promise<Ending> {
  const parts: Part[] = [];
  let reason: FinishReason | undefined;
  let blocked: string | undefined;
  let tokens: Tokens | undefined;
  const stream = await client.models.generateContentStream(body);
  for await (const { candidates, promptFeedback, usageMetadata } of stream) {
    for (const part of candidates?.[0]?.content?.parts ?? []) {
      if (part.text !== "" || part.thoughtSignature) parts.push(part);
      if (!part.thought) answer.write(part.text);
    }
    reason = candidates?.[0]?.finishReason ?? reason;
    blocked ??= promptFeedback?.blockReason;
    if (usageMetadata) tokens = tokensOf(usageMetadata);
  }
  blocked ??= FINISHES.has(reason) ? undefined : reason;
  return {
    finish: FINISHES.get(reason),
    refusal: blocked && `it was stopped with the reason ${blocked}.`,
    calls: parts
      .flatMap(({ functionCall }) => functionCall ?? [])
      .map(({ id, name = "", args = {} }) => ({ id, name, arguments: JSON.stringify(args) })),
    native: parts as Json,
    tokens,
  };
}

export const ask: Ask = (endpoint, request, channel) => {
  const body = bodyOf(endpoint, request);
  return exchange(endpoint, request, channel, {
    receive({ fetch }, answer) {
      const httpOptions = { baseUrl: endpoint.baseUrl, apiVersion: "v1beta", fetch };
      return receive(new GoogleGenAI({ apiKey: SDK_OPTIONS.apiKey, httpOptions }), body, answer);
    },
    concessions: [
      budgetingReasoning(request.sampling, /thinking.?level/i, (thinkingBudget) => {
        body.config.thinkingConfig = { thinkingBudget };
      }),
      leavingOut(body.config, "responseJsonSchema", /schema|json mode/i, IN_WORDS_ONLY),
      leavingOut(body.config, "responseMimeType", /mime.?type|json mode/i, IN_WORDS_ONLY),
    ],
  });
};
