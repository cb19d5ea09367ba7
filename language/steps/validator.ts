import * as z from "zod";
import type { Finding } from "../problems.ts";
import { checkSchemaReferences } from "../schema/check-references.ts";
import { jsonSchema } from "../schema/json-schema.ts";
import { condition, template } from "../schema/roles.ts";
import { modelField } from "./agent-fields.ts";
import { callFields, type StepDefinition, stepSchema } from "./definition.ts";
import { givesVerdict, VERDICT_ROUTES } from "./verdict.ts";

const tests = z.strictObject({
  when: condition.optional().describe("A condition that must hold."),
  reason: template.optional().describe("What to report when `when` does not hold."),
  schema: jsonSchema
    .optional()
    .describe("A JSON Schema that `previous` must fit. Text is read as JSON if it has to be."),
  criteria: template.optional().describe("What a model is to judge `previous` by."),
  model: modelField,
  ...callFields,
});

const schema = stepSchema(z.literal("Validator"), {
  validate: z.union([condition, tests]).describe("A condition, or tests that must all pass."),
});

export type ValidatorStep = z.infer<typeof schema>;
export type ValidatorTests = z.infer<typeof tests>;

export function testsOf({ validate }: ValidatorStep): ValidatorTests {
  return typeof validate === "object" ? validate : { when: validate };
}

function check(step: ValidatorStep): Finding[] {
  const written = testsOf(step);
  const { when, schema: shape, criteria } = written;
  if (when === undefined && !shape && criteria === undefined) {
    return [
      {
        code: "missing-key",
        path: ["validate"],
        onKey: true,
        message: 'Give a test: "when", "schema" or "criteria".',
      },
    ];
  }
  const needs = { reason: "when", model: "criteria", retry: "criteria", timeout: "criteria" } as const;
  const idle = Object.entries(needs)
    .filter(([key, needed]) => key in written && !(needed in written))
    .map(
      ([key, needed]): Finding => ({
        code: "unknown-key",
        path: ["validate", key],
        onKey: true,
        message: `"${key}" does nothing without "${needed}".`,
      }),
    );
  return [...idle, ...(shape ? checkSchemaReferences(shape, ["validate", "schema"]) : [])];
}

export const validator: StepDefinition<ValidatorStep> = {
  schema,
  help: "Tests `previous`, and passes it on. The result is `{passed, reasons}`; the signal is `pass` or `fail`.",
  icon: "verified",
  blocks: ["validate"],
  snippet: ["validate:", "  when: ${2:not_empty}", ...VERDICT_ROUTES],
  ...givesVerdict,
  defaultModelAt: (step) =>
    testsOf(step).criteria !== undefined && testsOf(step).model === undefined ? [["validate"]] : [],
  summary: (step) => String(testsOf(step).when ?? testsOf(step).criteria ?? "a schema"),
  check,
};
