/** What a model takes is learnt from its refusals, since its name does not tell behind a gateway. */
import type { Sampling } from "../chat.ts";
import { budgetingReasoning, type Concession, IN_WORDS_ONLY, leavingOut } from "../wire/concessions.ts";
import type { Body } from "./request.ts";

const SMALLEST_BUDGET = 1024;
/** The smallest limit that any model has had. */
const SAFE_MAX_TOKENS = 4096;

/** The budget is a part of `max_tokens`, so half of that is kept for the answer. */
function allowReasoning(body: Body, tokens: number): void {
  const budget_tokens = Math.max(SMALLEST_BUDGET, Math.min(tokens, Math.floor(body.max_tokens / 2)));
  body.thinking = { type: "enabled", budget_tokens };
  delete body.output_config.effort;
}

function loweringDefaultLimit(body: Body, { max_tokens }: Sampling): Concession {
  return {
    refusal: /max_tokens.*(?:maximum|range|less than)/i,
    make() {
      if (max_tokens !== undefined) return undefined;
      body.max_tokens = SAFE_MAX_TOKENS;
      return `The server refused the default "max_tokens", so ${SAFE_MAX_TOKENS} was sent. Set it to save a request.`;
    },
  };
}

/** A signature may no longer hold once the conversation before it has been trimmed. */
function droppingEarlierReasoning(body: Body): Concession {
  return {
    refusal: /signature/i,
    make() {
      for (const message of body.messages) {
        if (message.role === "assistant" && Array.isArray(message.content))
          message.content = message.content.filter(({ type }) => !type.endsWith("thinking"));
      }
      return "The server refused the reasoning of earlier turns, so it was left out.";
    },
  };
}

export function concessionsFor(body: Body, sampling: Sampling): Concession[] {
  return [
    budgetingReasoning(
      sampling,
      /adaptive.*not supported|not support.*(?:adaptive|effort)|'adaptive'|effort.*not permitted/i,
      (tokens) => allowReasoning(body, tokens),
    ),
    loweringDefaultLimit(body, sampling),
    droppingEarlierReasoning(body),
    leavingOut(
      body,
      "thinking",
      /must start with a thinking block/i,
      "this turn, begun by another model, went on without",
    ),
    leavingOut(
      body.output_config,
      "format",
      /output_config|output.format|structured output|grammar|(?<!input_)schema/i,
      IN_WORDS_ONLY,
    ),
  ];
}
