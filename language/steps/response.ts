import * as z from "zod";
import { toText } from "../json.ts";
import { templates } from "../schema/roles.ts";
import { type StepDefinition, stepSchema } from "./definition.ts";

const schema = stepSchema(z.literal("Response"), {
  response: templates.describe("The run's output: text, or a structure of templates."),
  status: z.enum(["completed", "failed"]).optional().describe("`failed` fails the run, with this output."),
});

export const response: StepDefinition<z.infer<typeof schema>> = {
  schema,
  help: "Gives the run's output, and ends its path.",
  icon: "reply",
  blocks: ["response"],
  snippet: ['response: "${2:{{ previous \\}\\}}"'],
  responds: true,
  signals: () => ({ declared: [] }),
  notATool: true,
  resultType: (step, context) => context.ofTemplate(step.response),
  summary: (step) => toText(step.response),
};
