import * as z from "zod";
import { anyValue, NAME_PATTERN } from "../schema/roles.ts";
import { envelope, metadata } from "./envelope.ts";

const field = z.strictObject({
  name: z
    .string()
    .regex(NAME_PATTERN, 'Use letters, digits, "_" and "-", and start with a letter.')
    .describe("The field's name."),
  type: z
    .enum(["string", "integer", "number", "boolean", "uuid", "date", "timestamp", "enum", "json"])
    .describe("What it holds."),
  description: z.string().optional().describe("What the field is for."),
  enum_values: z.array(z.string()).min(1).optional().describe("For `enum`: the values that it can have."),
  primary_key: z
    .boolean()
    .optional()
    .describe("It identifies the record. Without such a field, the table has an `id` that fills itself."),
  required: z.boolean().optional().describe("It cannot be null."),
  unique: z.boolean().optional().describe("No two records have the same value, null aside."),
  default: anyValue()
    .optional()
    .describe(
      "Its value in a new record that gives none. A `uuid` may say `uuid4`, a `date` `today` and a `timestamp` `now`.",
    ),
});

const spec = z.strictObject({ fields: z.array(field).min(1).describe("The table's fields.") });

export type Field = z.infer<typeof field>;
export type TableSpec = z.infer<typeof spec>;

export const modelDefinitionSchema = envelope("ModelDefinition", "A table of records, for `ModelOp` steps.", {
  metadata,
  spec: spec.describe("The table."),
});
