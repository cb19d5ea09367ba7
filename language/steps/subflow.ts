import * as z from "zod";
import { reference, templates } from "../schema/roles.ts";
import { type StepDefinition, stepSchema } from "./definition.ts";

const schema = stepSchema(z.literal("Subflow"), {
  subflow: z
    .strictObject({
      workflow: reference("Workflow").describe(
        "The workflow to run: its name, or `name@version` for a published one.",
      ),
      input: templates.optional().describe("Its input. The default is `previous`."),
    })
    .describe("The workflow, and its input."),
});

export const subflow: StepDefinition<z.infer<typeof schema>> = {
  schema,
  help: "Runs another workflow, within this run's limits. The result is its output.",
  icon: "type-hierarchy-sub",
  blocks: ["subflow"],
  snippet: ["subflow:", "  workflow: ${2:name}"],
  failures: ["timeout", "parse_error"],
  resultType: (step, context) => context.ofOutput(step.subflow.workflow),
  summary: (step) => step.subflow.workflow,
};
