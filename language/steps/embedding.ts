import * as z from "zod";
import { embeddingModel } from "../documents/knowledge.ts";
import { oneOrMore, template } from "../schema/roles.ts";
import { callFields, type StepDefinition, stepSchema } from "./definition.ts";

const schema = stepSchema(z.literal("Embedding"), {
  embedding: z
    .strictObject({
      model: embeddingModel,
      text: oneOrMore(template).describe("A text, or a list of texts."),
      ...callFields,
    })
    .describe("The model and the text."),
});

export type EmbeddingStep = z.infer<typeof schema>;

export const embedding: StepDefinition<EmbeddingStep> = {
  schema,
  help: "Turns a text into a vector, or a list of texts into a list of vectors.",
  icon: "symbol-array",
  blocks: ["embedding"],
  snippet: ["embedding:", "  model: ${2:openai/text-embedding-3-small}", '  text: "${3:{{ previous \\}\\}}"'],
  failures: ["timeout"],
  resultType: () => ({ type: "array" }),
  summary: (step) => step.embedding.model,
};
