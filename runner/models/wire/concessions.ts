import type { Sampling } from "../chat.ts";

/** An optional part of a request, and what to do when a server refuses it. */
export interface Concession {
  refusal: RegExp;
  /** Changes the request and returns a note for the trace, or returns nothing if the part was not sent. */
  make(): string | undefined;
}

export const IN_WORDS_ONLY = "the form was asked for in words only";
const REASONING_BUDGETS = { low: 2048, medium: 8192, high: 16_384 };

export function leavingOut<Part extends object>(
  part: Part,
  field: keyof Part & string,
  refusal: RegExp,
  consequence = "it was left out",
): Concession {
  return {
    refusal,
    make() {
      if (part[field] === undefined) return undefined;
      delete part[field];
      return `The server refused "${field}", so ${consequence}.`;
    },
  };
}

/** Older models take a number of tokens for reasoning, rather than a level. */
export function budgetingReasoning(
  { reasoning }: Sampling,
  refusal: RegExp,
  allow: (tokens: number) => void,
): Concession {
  return {
    refusal,
    make() {
      if (reasoning === undefined || reasoning === "off") return undefined;
      allow(REASONING_BUDGETS[reasoning]);
      return "The model takes no level of reasoning, so it was given a budget of tokens instead.";
    },
  };
}
