import * as z from "zod";
import { toText } from "../json.ts";
import { expression, templates } from "../schema/roles.ts";
import { objectType } from "../schema/types.ts";
import { type StepDefinition, stepSchema } from "./definition.ts";
import { checkRepeated, describeRepeated, INLINE_SNIPPET, repeatedFields } from "./repeated.ts";

const schema = stepSchema(z.literal("Map"), {
  map: z
    .strictObject({
      over: z
        .union([expression, z.array(templates)])
        .optional()
        .describe("A list, or a text of lines or of JSON. The default is `previous`."),
      ...repeatedFields,
      concurrency: z.int().min(1).max(1000).optional().describe("Items at a time. The default is 4."),
      max_items: z
        .int()
        .min(1)
        .optional()
        .describe("The step fails on more items than this. The default is 10,000."),
      on_error: z
        .enum(["fail", "collect"])
        .optional()
        .describe(
          "`fail` (the default) stops at a failed item; `collect` gives `{item, ok, result, error}` for each.",
        ),
    })
    .describe("The items, and what to do with each."),
});

export const map: StepDefinition<z.infer<typeof schema>> = {
  schema,
  help: "Runs a workflow or steps once for each item. The result is their outputs, in item order.",
  icon: "list-ordered",
  blocks: ["map"],
  snippet: ["map:", "  over: ${2:previous}", ...INLINE_SNIPPET],
  failures: ["timeout", "parse_error"],
  body: { at: ["map", "steps"], names: ["item", "index"] },
  resultType(step, context) {
    const result = context.ofOutput(step.map.workflow) ?? {};
    const collected = objectType({ item: {}, ok: { type: "boolean" }, result, error: {} });
    return { type: "array", items: step.map.on_error === "collect" ? collected : result };
  },
  summary: (step) => `${describeRepeated(step.map)} for each of ${toText(step.map.over ?? "previous")}`,
  check: (step) => checkRepeated("map", step.map),
};
