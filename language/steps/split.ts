import * as z from "zod";
import { checkChunking } from "../checks/knowledge.ts";
import { chunkingFields, chunkingOf } from "../documents/knowledge.ts";
import { template } from "../schema/roles.ts";
import { TEXT } from "../schema/types.ts";
import { type StepDefinition, stepSchema } from "./definition.ts";

const schema = stepSchema(z.literal("Split"), {
  split: z
    .strictObject({ text: template.describe("The text to cut."), ...chunkingFields })
    .describe("The text, and the size of its chunks."),
});

export type SplitStep = z.infer<typeof schema>;

export const split: StepDefinition<SplitStep> = {
  schema,
  help: "Cuts a text into a list of chunks, at headings, paragraphs or sentences where it can.",
  icon: "split-vertical",
  blocks: ["split"],
  snippet: ["split:", '  text: "${2:{{ previous \\}\\}}"', "  size: ${3:1000}"],
  resultType: () => ({ type: "array", items: TEXT }),
  summary: (step) => `${chunkingOf(step.split).size} characters each`,
  check: (step) => checkChunking(step.split, ["split"]),
};
