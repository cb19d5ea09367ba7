import * as z from "zod";
import { EVERY, type FieldPath, parseFieldPath } from "../field-path.ts";
import type { Finding } from "../problems.ts";
import type { JsonSchema } from "../schema/json-schema.ts";
import { regex, templates } from "../schema/roles.ts";
import { objectType, TEXT, typeAt, type ValueType } from "../schema/types.ts";
import { regexFault, regexGroups } from "../templates/regex.ts";
import { type StepDefinition, stepSchema } from "./definition.ts";

const schema = stepSchema(z.literal("Extract"), {
  extract: z
    .strictObject({
      from: templates.optional().describe("The value to look in. The default is `previous`."),
      path: z
        .string()
        .min(1)
        .optional()
        .describe("A field of JSON, or of JSON text: `orders[0].total`, `orders[-1]`, `orders[*].id`."),
      pattern: regex
        .optional()
        .describe(
          "Or an RE2 pattern. It gives the match, its one group, a list of its groups, or an object of its named groups.",
        ),
      all: z.boolean().optional().describe("Gives a list of all the pattern's matches, which may be empty."),
      default: templates
        .optional()
        .describe("The result when nothing is found. Without one, the step fails."),
    })
    .describe("What to take, and from where."),
});

export type ExtractStep = z.infer<typeof schema>;

function check({ extract }: ExtractStep): Finding[] {
  const { path, pattern } = extract;
  const onKey = (code: Finding["code"], message: string, ...key: string[]): Finding[] => [
    { code, path: ["extract", ...key], onKey: true, message },
  ];
  if (path === undefined)
    return pattern === undefined ? onKey("missing-key", 'Say what to take, with "path" or "pattern".') : [];
  if (pattern !== undefined) return onKey("invalid-value", 'Use "path" or "pattern", not both.', "pattern");
  if ("all" in extract) return onKey("unknown-key", '"all" is for a pattern. In a path, write "[*]".', "all");
  const message = 'This is not a path. Write it like orders[0].total, orders[*].id or ["a.b"].';
  return parseFieldPath(path) ? [] : [{ code: "invalid-value", path: ["extract", "path"], message }];
}

function matchType(pattern: string): JsonSchema {
  const { count, names } = regexGroups(pattern);
  if (names.length > 0) return objectType(Object.fromEntries(names.map((name) => [name, TEXT])));
  return count > 1 ? { type: "array", items: TEXT } : TEXT;
}

function typeAlong(type: ValueType, [key, ...rest]: FieldPath): ValueType {
  if (key === undefined) return type;
  if (key !== EVERY) return typeAlong(type?.type === "string" ? undefined : typeAt(type, [key]), rest);
  return { type: "array", items: typeAlong(type, [0, ...rest]) };
}

export const extract: StepDefinition<ExtractStep> = {
  schema,
  help: "Takes a field from JSON, or a pattern's match from text. The result is what it finds.",
  icon: "filter",
  blocks: ["extract"],
  snippet: ["extract:", "  path: ${2:field}"],
  failures: ["parse_error"],
  resultType({ extract: { from = "{{ previous }}", path = "", pattern, all, default: fallback } }, context) {
    if (pattern !== undefined && regexFault(pattern)) return undefined;
    const one =
      pattern === undefined
        ? typeAlong(context.ofTemplate(from), parseFieldPath(path) ?? [])
        : matchType(pattern);
    const found: ValueType = all ? { type: "array", items: one } : one;
    const fits =
      fallback === undefined || fallback === null || context.ofTemplate(fallback)?.type === found?.type;
    // A default that is an object may have other fields.
    return fits && !(found?.properties && fallback) ? found : undefined;
  },
  summary: (step) => step.extract.path ?? step.extract.pattern ?? "",
  check,
};
