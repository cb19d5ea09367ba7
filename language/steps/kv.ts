import * as z from "zod";
import { template, templates } from "../schema/roles.ts";
import { objectType, TEXT, type ValueType } from "../schema/types.ts";
import { type StepDefinition, stepSchema, type TypeContext } from "./definition.ts";
import { checkOperation, type OperationKeys } from "./operations.ts";

const schema = stepSchema(z.literal("KV"), {
  kv: z
    .strictObject({
      operation: z.enum(["get", "set", "increment", "delete", "list"]).describe("What to do."),
      collection: template
        .optional()
        .describe("Keeps these keys apart from others. The default is `default`."),
      key: template.optional().describe("The value's name."),
      value: templates.optional().describe("For `set`: any value."),
      default: templates
        .optional()
        .describe("For `get`: the result where the key has no value, in place of null."),
      by: z
        .union([z.number(), template])
        .optional()
        .describe("For `increment`: how much to add. The default is 1."),
      prefix: template.optional().describe("For `list`: what the keys start with."),
    })
    .describe("The value to read or change."),
});

export type KvStep = z.infer<typeof schema>;

const OPERATIONS: Record<KvStep["kv"]["operation"], OperationKeys> = {
  get: { needs: ["key"], takes: ["default"] },
  set: { needs: ["key", "value"] },
  increment: { needs: ["key"], takes: ["by"] },
  delete: { needs: ["key"] },
  list: { needs: [], takes: ["prefix"] },
};

function resultType({ kv }: KvStep, context: TypeContext): ValueType {
  const types: Record<typeof kv.operation, ValueType> = {
    get: undefined,
    set: context.ofTemplate(kv.value ?? null),
    increment: { type: "number" },
    delete: { type: "boolean" },
    list: { type: "array", items: objectType({ key: TEXT, value: {} }) },
  };
  return types[kv.operation];
}

export const kv: StepDefinition<KvStep> = {
  schema,
  help: "Keeps values between runs, by key. The result is the value; for `delete`, whether there was one; for `list`, each `key` and `value`.",
  icon: "key",
  blocks: ["kv"],
  snippet: ["kv:", "  operation: ${2|get,set,increment,delete|}", "  key: ${3:name}"],
  changesStore: (step) => !["get", "list"].includes(step.kv.operation),
  resultType,
  summary: (step) => `${step.kv.operation} ${step.kv.key ?? step.kv.prefix ?? ""}`.trim(),
  check: (step) => checkOperation("kv", step.kv, step.kv.operation, OPERATIONS),
};
