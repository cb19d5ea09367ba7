/** The JSON Schemas that authors write, for a workflow's input and an agent's reply. */
import * as z from "zod";
import type { Json } from "../json.ts";
import { anyValue, oneOrMore, regex } from "./roles.ts";

const TYPES = ["string", "number", "integer", "boolean", "object", "array", "null"] as const;

export interface JsonSchema {
  type?: (typeof TYPES)[number] | (typeof TYPES)[number][];
  title?: string;
  description?: string;
  default?: Json;
  examples?: Json[];
  enum?: Json[];
  const?: Json;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  additionalProperties?: boolean | JsonSchema;
  items?: JsonSchema;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
  minLength?: number;
  maxLength?: number;
  pattern?: string;
  format?: string;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  multipleOf?: number;
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
  allOf?: JsonSchema[];
  not?: JsonSchema;
  $schema?: string;
  $ref?: string;
  $defs?: Record<string, JsonSchema>;
}

const count = z.int().min(0);

export const jsonSchema: z.ZodType<JsonSchema> = z.lazy(() => keywords);

const keywords: z.ZodType<JsonSchema> = z
  .strictObject({
    type: oneOrMore(z.enum(TYPES)).describe("The value's type, or a list of types."),
    title: z.string().describe("A short label."),
    description: z.string().describe("What the value is for. Models and forms show it."),
    default: anyValue().describe("Taken for an input field that is left out."),
    examples: z.array(anyValue()).describe("Sample values. The mock model gives the first."),
    enum: z.array(anyValue()).min(1).describe("The only values allowed."),
    const: anyValue().describe("The one value allowed."),
    properties: z.record(z.string(), jsonSchema).describe("The object's fields."),
    required: z.array(z.string()).describe("The fields that must be present."),
    additionalProperties: z.union([z.boolean(), jsonSchema]).describe("Whether other fields are allowed."),
    items: jsonSchema.describe("The schema of each item."),
    minItems: count.describe("The fewest items."),
    maxItems: count.describe("The most items."),
    uniqueItems: z.boolean().describe("No item may repeat."),
    minLength: count.describe("The fewest characters."),
    maxLength: count.describe("The most characters."),
    pattern: regex.describe("An RE2 pattern that must be found in the text."),
    format: z.string().describe("Such as `email`, `date`, `date-time`, `uri` or `uuid`."),
    minimum: z.number().describe("The least value."),
    maximum: z.number().describe("The greatest value."),
    exclusiveMinimum: z.number().describe("The value must be greater."),
    exclusiveMaximum: z.number().describe("The value must be less."),
    multipleOf: z.number().positive().describe("The value must be a multiple of this."),
    anyOf: z.array(jsonSchema).min(1).describe("At least one of these must hold."),
    oneOf: z.array(jsonSchema).min(1).describe("Exactly one of these must hold."),
    allOf: z.array(jsonSchema).min(1).describe("All of these must hold."),
    not: jsonSchema.describe("This must not hold."),
    $schema: z.string().describe("Ignored: schemas are read as draft 2020-12."),
    $ref: z
      .string()
      .regex(/^#\/\$defs\/[^/]+$/, 'Write "#/$defs/NAME".')
      .describe("One of the `$defs`."),
    $defs: z.record(z.string(), jsonSchema).describe("Schemas for `$ref` to name."),
  })
  .partial();

/** Follows a `$ref` to one of the root's `$defs`. */
export function dereferenced(schema: JsonSchema, root: JsonSchema): JsonSchema {
  return schema.$ref === undefined ? schema : (root.$defs?.[schema.$ref.slice("#/$defs/".length)] ?? {});
}

export function subschemasOf(schema: JsonSchema): JsonSchema[] {
  const { properties = {}, $defs = {}, additionalProperties, items, not, anyOf, oneOf, allOf } = schema;
  return [
    ...Object.values(properties),
    ...Object.values($defs),
    additionalProperties,
    items,
    not,
    anyOf,
    oneOf,
    allOf,
  ]
    .flat()
    .filter((inner) => typeof inner === "object");
}
