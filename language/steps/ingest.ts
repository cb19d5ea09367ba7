import * as z from "zod";
import { reference, template } from "../schema/roles.ts";
import { objectType, TEXT } from "../schema/types.ts";
import { callFields, type StepDefinition, stepSchema } from "./definition.ts";

const schema = stepSchema(z.literal("Ingest"), {
  ingest: z
    .strictObject({
      knowledge: reference("Knowledge").describe("The `Knowledge` document to add to."),
      source: template.describe("The name that results cite. It replaces what was ingested under that name."),
      text: template.describe("The document. An empty text removes it."),
      ...callFields,
    })
    .describe("The document to add."),
});

export type IngestStep = z.infer<typeof schema>;

export const ingest: StepDefinition<IngestStep> = {
  schema,
  help: "Adds a text to a knowledge base, for this run and later ones to find.",
  icon: "library",
  blocks: ["ingest"],
  snippet: [
    "ingest:",
    "  knowledge: ${2:documents}",
    "  source: ${3:note}",
    '  text: "${4:{{ previous \\}\\}}"',
  ],
  failures: ["timeout"],
  resultType: () => objectType({ source: TEXT, chunks: { type: "integer" } }),
  summary: (step) => step.ingest.knowledge,
};
