import * as z from "zod";
import { PII_KINDS } from "../pii-kinds.ts";
import type { Finding } from "../problems.ts";
import { oneOrMore, regex, template } from "../schema/roles.ts";
import type { Path } from "../yaml/tree.ts";
import { modelField } from "./agent-fields.ts";
import { callFields, type StepDefinition, stepSchema } from "./definition.ts";
import { givesVerdict, VERDICT_ROUTES } from "./verdict.ts";

export const HAZARDS = ["injection", "toxicity", "self_harm", "illegal"] as const;
const TESTS = ["deny", "require", "pii", "max_length", "min_length", "detect", "criteria"] as const;

const guard = z.strictObject({
  deny: oneOrMore(regex).optional().describe("Patterns that must not be found, in any letter case."),
  require: oneOrMore(regex).optional().describe("Patterns that must be found, in any letter case."),
  pii: z
    .union([z.literal(true), z.array(z.enum(PII_KINDS)).min(1)])
    .optional()
    .describe("Personal data that must not be found. `true` is every kind."),
  action: z
    .enum(["block", "mask"])
    .optional()
    .describe("For `deny` and `pii`: `mask` hides what is found, and passes. The default is `block`."),
  max_length: z.int().min(0).optional().describe("The most characters."),
  min_length: z.int().min(1).optional().describe("The fewest characters."),
  detect: z.array(z.enum(HAZARDS)).min(1).optional().describe("Hazards for a model to look for."),
  criteria: template.optional().describe("A rule for a model to judge by."),
  model: modelField,
  ...callFields,
});

const guards = z.array(guard).min(1);

const schema = stepSchema(z.literal("Guardrails"), {
  guardrails: guards.describe("The checks, in order. One that cannot be made fails."),
});

export type Guard = z.infer<typeof guard>;

function needsModel({ detect, criteria }: Guard): boolean {
  return detect !== undefined || criteria !== undefined;
}

function checkGuard(written: Guard, path: Path): Finding[] {
  if (!TESTS.some((test) => test in written))
    return [{ code: "missing-key", path, message: `A check needs one of ${TESTS.join(", ")}.` }];
  const idle = [
    ...(written.deny || written.pii ? [] : ["action"]),
    ...(needsModel(written) ? [] : ["model", "retry", "timeout"]),
  ];
  return idle
    .filter((key) => key in written)
    .map((key) => ({
      code: "unknown-key",
      path: [...path, key],
      onKey: true,
      message: `"${key}" is only for ${key === "action" ? '"deny" and "pii"' : '"detect" and "criteria"'}.`,
    }));
}

export const guardrails: StepDefinition<z.infer<typeof schema>> = {
  schema,
  help: "Checks `previous` for what must not pass, and passes it on, masked where asked. The result is `{passed, reasons}`.",
  icon: "shield",
  blocks: ["guardrails"],
  snippet: ["guardrails:", "  - pii: true", "    action: ${2|mask,block|}", ...VERDICT_ROUTES],
  ...givesVerdict,
  defaultModelAt: (step) =>
    step.guardrails.flatMap((one, index) =>
      needsModel(one) && one.model === undefined ? [["guardrails", index]] : [],
    ),
  summary: (step) => step.guardrails.flatMap((one) => TESTS.filter((test) => test in one)).join(" · "),
  check: (step) => step.guardrails.flatMap((one, index) => checkGuard(one, ["guardrails", index])),
};
