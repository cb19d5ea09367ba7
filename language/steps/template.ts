import * as z from "zod";
import { toText } from "../json.ts";
import { templates } from "../schema/roles.ts";
import { type StepDefinition, stepSchema } from "./definition.ts";

const schema = stepSchema(z.literal("Template"), {
  template: templates.describe("Text, or a structure of templates."),
});

export const template: StepDefinition<z.infer<typeof schema>> = {
  schema,
  help: "Builds a value from the names so far. The result is the rendered value.",
  icon: "symbol-string",
  blocks: ["template"],
  snippet: ['template: "${2:{{ previous \\}\\}}"'],
  resultType: (step, context) => context.ofTemplate(step.template),
  summary: (step) => toText(step.template),
};
