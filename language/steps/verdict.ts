/** What Validator and Guardrails have in common. */
import { objectType, TEXT } from "../schema/types.ts";
import type { StepDefinition } from "./definition.ts";

const RESULT = objectType({ passed: { type: "boolean" }, reasons: { type: "array", items: TEXT } });

export const givesVerdict = {
  passesPrevious: true,
  signals: () => ({ declared: ["pass", "fail"] }),
  resultType: () => RESULT,
} satisfies Partial<StepDefinition>;

export const VERDICT_ROUTES = ["routes:", "  pass: ${3:END}", "  fail: ${4:END}"];
