import * as z from "zod";
import type { Finding } from "../problems.ts";
import type { JsonSchema } from "../schema/json-schema.ts";
import { anyValue, template } from "../schema/roles.ts";
import { objectType, TEXT } from "../schema/types.ts";
import { hasTemplate } from "../templates/template.ts";
import { type StepDefinition, stepSchema } from "./definition.ts";

export const MOST_FAKE_ROWS = 10_000;

const kind = z.enum([
  ...(["name", "first_name", "last_name", "job_title", "email", "username", "phone"] as const),
  ...(["street", "city", "zip_code", "country", "company", "product", "currency", "iban", "url"] as const),
  ...(["word", "sentence", "paragraph", "date", "datetime", "uuid"] as const),
  ...(["row_number", "integer", "price", "boolean"] as const),
]);
export type FakeKind = z.infer<typeof kind>;

const field = z.union([
  kind,
  z.array(anyValue()).min(1),
  z.strictObject({
    min: z.number().describe("The least number."),
    max: z.number().describe("The greatest number."),
    decimals: z.int().min(0).max(10).optional().describe("Digits after the point. The default is 0."),
  }),
]);
export type FakeField = z.infer<typeof field>;

const schema = stepSchema(z.literal("Faker"), {
  faker: z
    .strictObject({
      fields: z
        .record(z.string(), field)
        .describe("For each field: a kind such as `email`, a list to choose from, or `{min, max}`."),
      count: z
        .union([z.int().min(0).max(MOST_FAKE_ROWS), template])
        .optional()
        .describe("Gives a list of this many rows, up to 10,000. Without it, the result is one row."),
      seed: z
        .union([z.int(), template])
        .optional()
        .describe(
          "The same seed gives the same rows. The default is 1; `{{ run.id }}` differs for each run.",
        ),
    })
    .describe("The rows to make up."),
});

export type FakerStep = z.infer<typeof schema>;

const NOT_TEXT: Partial<Record<FakeKind, JsonSchema>> = {
  row_number: { type: "integer" },
  integer: { type: "integer" },
  price: { type: "number" },
  boolean: { type: "boolean" },
};

function typeOf(written: FakeField): JsonSchema {
  if (typeof written === "string") return NOT_TEXT[written] ?? TEXT;
  return Array.isArray(written) ? {} : { type: written.decimals ? "number" : "integer" };
}

function check({ faker: { fields, count } }: FakerStep): Finding[] {
  const findings = Object.entries(fields).flatMap(([name, written]): Finding | [] =>
    typeof written === "object" && "min" in written && written.min > written.max
      ? {
          code: "invalid-value",
          path: ["faker", "fields", name, "max"],
          message: '"max" is less than "min".',
        }
      : [],
  );
  if (typeof count !== "string" || hasTemplate(count)) return findings;
  const message = "Write a number without quotes, or a template that gives one.";
  return [...findings, { code: "invalid-value", path: ["faker", "count"], message }];
}

export const faker: StepDefinition<FakerStep> = {
  schema,
  help: "Makes up sample data, the same for the same seed. The result is one row or, with `count`, a list of rows.",
  icon: "beaker",
  blocks: ["faker"],
  snippet: ["faker:", "  count: ${2:10}", "  fields:", "    ${3:customer}: ${4:name}"],
  resultType({ faker: { fields, count } }) {
    const row = objectType(
      Object.fromEntries(Object.entries(fields).map(([name, one]) => [name, typeOf(one)])),
    );
    return count === undefined ? row : { type: "array", items: row };
  },
  summary: ({ faker: { fields, count = 1 } }) => `${count} × ${Object.keys(fields).join(", ")}`,
  check,
};
