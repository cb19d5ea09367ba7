import * as z from "zod";
import { reference, template } from "../schema/roles.ts";
import { objectType, TEXT } from "../schema/types.ts";
import { callFields, type StepDefinition, stepSchema } from "./definition.ts";

const schema = stepSchema(z.literal("WebSearch"), {
  search: z
    .strictObject({
      connection: reference("Connection").describe("A `Connection` of type `search`."),
      query: template.describe("What to search for."),
      max_results: z.int().min(1).max(20).optional().describe("The default is 5."),
      within: z
        .enum(["day", "month", "year"])
        .optional()
        .describe("Only pages from the last day, month or year."),
      ...callFields,
    })
    .describe("The search."),
});

export type WebSearchStep = z.infer<typeof schema>;

export const webSearch: StepDefinition<WebSearchStep> = {
  schema,
  help: "Searches the web. The result is a list of `{title, url, snippet}`, the best first.",
  icon: "search",
  blocks: ["search"],
  snippet: ["search:", "  connection: ${2:web}", '  query: "${3:{{ previous \\}\\}}"'],
  failures: ["timeout", "parse_error"],
  resultType: () => ({ type: "array", items: objectType({ title: TEXT, url: TEXT, snippet: TEXT }) }),
  summary: ({ search }) => `${search.connection}: ${search.query}`,
};
