import * as z from "zod";
import { toText } from "../json.ts";
import type { Finding } from "../problems.ts";
import { checkSchemaReferences } from "../schema/check-references.ts";
import { type JsonSchema, jsonSchema } from "../schema/json-schema.ts";
import { template, writtenName } from "../schema/roles.ts";
import { fieldsOf, fieldType, TEXT, typeAt, type ValueType } from "../schema/types.ts";
import { didYouMean } from "../suggest.ts";
import type { Path } from "../yaml/tree.ts";
import { agentFields, modelField } from "./agent-fields.ts";
import { type StepDefinition, stepSchema } from "./definition.ts";

const output = z.strictObject({
  format: z
    .enum(["text", "json", "signal"])
    .optional()
    .describe("`text` (the default), `json`, or `signal`: the model picks one of the step's routes."),
  schema: jsonSchema.optional().describe("A JSON Schema that the reply must fit. Implies `json`."),
  map: z
    .record(z.string(), writtenName)
    .optional()
    .describe("Gives names to fields of the reply, as `field: name`. For text, the field is `response`."),
  signal_from: z
    .string()
    .optional()
    .describe("The field of the reply whose value is the signal. Implies `json`."),
});

const schema = stepSchema(z.literal("Agent").optional(), {
  agent: z
    .strictObject({
      model: modelField,
      system: template.optional().describe("The standing instructions."),
      output: output.optional().describe("What form the reply takes."),
      ...agentFields,
    })
    .describe("The model, and what to ask it."),
});

export type AgentStep = z.infer<typeof schema>;

export function replyFormat({ agent }: AgentStep): "text" | "json" | "signal" {
  const { format, schema: shape, signal_from } = agent.output ?? {};
  return format ?? (shape || signal_from !== undefined ? "json" : "text");
}

function modelName(step: AgentStep): string {
  return step.agent.model ?? "default";
}

function missingField(shape: JsonSchema, field: string, path: Path, onKey: boolean): Finding[] {
  let type: ValueType = shape;
  for (const key of field.split(".")) {
    const inner = fieldType(type, key);
    if (inner === "absent") {
      const said = didYouMean(`The schema has no field "${key}".`, key, Object.keys(fieldsOf(type)));
      return [
        {
          code: "unknown-field",
          path,
          onKey,
          message: said.message,
          replacement: key === field ? said.replacement : undefined,
        },
      ];
    }
    type = inner;
  }
  return [];
}

function check(step: AgentStep): Finding[] {
  const { schema: shape, signal_from, map = {} } = step.agent.output ?? {};
  const at = ["agent", "output"];
  if (replyFormat(step) === "json") {
    if (!shape) return [];
    return [
      ...checkSchemaReferences(shape, [...at, "schema"]),
      ...Object.keys(map).flatMap((field) => missingField(shape, field, [...at, "map", field], true)),
      ...(signal_from === undefined ? [] : missingField(shape, signal_from, [...at, "signal_from"], false)),
    ];
  }
  const findings = Object.keys(map)
    .filter((field) => field !== "response")
    .map(
      (field): Finding => ({
        code: "unknown-field",
        path: [...at, "map", field],
        onKey: true,
        message: `A text reply has no field "${field}", only "response". For fields, set "format: json".`,
      }),
    );
  if (shape || signal_from !== undefined) {
    const message = `"${shape ? "schema" : "signal_from"}" needs a JSON reply. Set "format: json".`;
    findings.push({ code: "invalid-value", path: [...at, "format"], message, replacement: "json" });
  }
  return findings;
}

export const agent: StepDefinition<AgentStep> = {
  schema,
  help: "Asks a model once. The result is its text, its JSON, or the signal that it chose.",
  icon: "sparkle",
  blocks: ["agent"],
  snippet: ["agent:", "  model: ${2:default}", '  prompt: "${3:Answer briefly: {{ input \\}\\}}"'],
  failures: ["timeout", "parse_error"],
  signals(step) {
    const { schema: shape, signal_from } = step.agent.output ?? {};
    if (replyFormat(step) === "signal") return { declared: [], open: {} };
    if (signal_from === undefined) return { declared: ["default"] };
    const type = typeAt(shape, signal_from.split("."));
    const values = type?.type === "boolean" ? [true, false] : type?.enum;
    return { declared: [], open: { values: values?.map(toText) } };
  },
  names: (step) =>
    Object.entries(step.agent.output?.map ?? {}).map(([field, name]) => ({
      name,
      from: replyFormat(step) === "json" ? field.split(".") : [],
      at: ["agent", "output", "map", field],
    })),
  defaultModelAt: (step) => (step.agent.model === undefined ? [["agent"]] : []),
  resultType: (step) => (replyFormat(step) === "json" ? step.agent.output?.schema : TEXT),
  summary: (step) =>
    replyFormat(step) === "text" ? modelName(step) : `${modelName(step)} · ${replyFormat(step)}`,
  check,
};
