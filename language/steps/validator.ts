import * as z from "zod";
import type { Finding } from "../problems.ts";
import { checkSchemaReferences } from "../schema/check-references.ts";
import { jsonSchema } from "../schema/json-schema.ts";
import { condition, template } from "../schema/roles.ts";
import { argumentsRead, callsSignal, resultsRead } from "../scripts/mentions.ts";
import { checkScript, type Script, scriptSchema } from "../scripts/script.ts";
import { modelField } from "./agent-fields.ts";
import { callFields, type StepDefinition, stepSchema } from "./definition.ts";
import { givesVerdict, VERDICT_ROUTES } from "./verdict.ts";

const SCRIPT_AT = ["validate", "script"];

const tests = z.strictObject({
  when: condition.optional().describe("A condition that must hold."),
  reason: template.optional().describe("What to report when `when` does not hold."),
  schema: jsonSchema
    .optional()
    .describe("A JSON Schema that `previous` must fit. Text is read as JSON if it has to be."),
  script: scriptSchema.optional().describe("A script that returns `true`, `false` or `{pass, reason}`."),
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

function checkTestScript(script: Script): Finding[] {
  const findings = checkScript(script, SCRIPT_AT);
  if (!callsSignal(script)) return findings;
  const message =
    'A Validator signals "pass" or "fail" itself. Return true or false instead of calling "signal".';
  return [...findings, { code: "impossible-signal", path: [...SCRIPT_AT, "code"], onKey: true, message }];
}

function check(step: ValidatorStep): Finding[] {
  const written = testsOf(step);
  const { when, schema: shape, script, criteria } = written;
  if (when === undefined && !shape && !script && criteria === undefined) {
    return [
      {
        code: "missing-key",
        path: ["validate"],
        onKey: true,
        message: 'Give a test: "when", "schema", "script" or "criteria".',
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
  return [
    ...idle,
    ...(script ? checkTestScript(script) : []),
    ...(shape ? checkSchemaReferences(shape, ["validate", "schema"]) : []),
  ];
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
  arguments(step) {
    const { script } = testsOf(step);
    return script ? argumentsRead(script) : [];
  },
  reads: (step) => resultsRead(testsOf(step).script, SCRIPT_AT),
  summary(step) {
    const { when, criteria, script } = testsOf(step);
    return String(when ?? criteria ?? (script ? "a script" : "a schema"));
  },
  check,
};
