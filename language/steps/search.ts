import * as z from "zod";
import { asList } from "../json.ts";
import { oneOrMore, reference, template } from "../schema/roles.ts";
import { objectType, TEXT } from "../schema/types.ts";
import { callFields, type StepDefinition, stepSchema } from "./definition.ts";

export const DEFAULT_PASSAGES = 5;

export const passageLimit = z.int().min(1).max(100);

const schema = stepSchema(z.literal("Search"), {
  search: z
    .strictObject({
      knowledge: oneOrMore(reference("Knowledge")).describe("A `Knowledge` document, or a list of them."),
      query: template.describe("What to look for, in plain words."),
      limit: passageLimit
        .optional()
        .describe(`The most passages to give. The default is ${DEFAULT_PASSAGES}.`),
      format: z
        .enum(["text", "list"])
        .optional()
        .describe("`text`, the default, is numbered passages for a prompt. `list` has an object for each."),
      ...callFields,
    })
    .describe("What to look for, and where."),
});

export type SearchStep = z.infer<typeof schema>;

const PASSAGE = objectType({
  knowledge: TEXT,
  source: TEXT,
  place: TEXT,
  text: TEXT,
  score: { type: "number" },
});

export const search: StepDefinition<SearchStep> = {
  schema,
  help: "Finds the passages of a knowledge base that best fit a query, each with its source and place.",
  icon: "search",
  blocks: ["search"],
  snippet: ["search:", "  knowledge: ${2:documents}", '  query: "${3:{{ input \\}\\}}"'],
  failures: ["timeout"],
  resultType: (step) => (step.search.format === "list" ? { type: "array", items: PASSAGE } : TEXT),
  summary: (step) => asList(step.search.knowledge).join(", "),
};
