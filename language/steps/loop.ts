import * as z from "zod";
import { condition } from "../schema/roles.ts";
import { type StepDefinition, stepSchema } from "./definition.ts";
import { checkRepeated, describeRepeated, INLINE_SNIPPET, repeatedFields } from "./repeated.ts";

const schema = stepSchema(z.literal("Loop"), {
  loop: z
    .strictObject({
      until: condition.describe("Tested after each round, with its reply as `previous`."),
      ...repeatedFields,
      max_iterations: z
        .int()
        .min(1)
        .optional()
        .describe("After this many rounds the signal is `exhausted`. The default is 10."),
    })
    .describe("What to repeat, and when to stop."),
});

export const loop: StepDefinition<z.infer<typeof schema>> = {
  schema,
  help: "Repeats a workflow or steps, giving each round the last one's reply. The result is the last reply.",
  icon: "sync",
  blocks: ["loop"],
  snippet: ["loop:", '  until: "${2:contains: done}"', ...INLINE_SNIPPET, "routes:", "  exhausted: ${4:END}"],
  failures: ["timeout", "parse_error"],
  body: { at: ["loop", "steps"], names: [] },
  signals: () => ({ declared: ["default", "exhausted"] }),
  resultType: (step, context) => context.ofOutput(step.loop.workflow),
  summary: (step) => `${describeRepeated(step.loop)} until ${step.loop.until}`,
  check: (step) => checkRepeated("loop", step.loop),
};
