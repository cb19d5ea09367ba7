import * as z from "zod";
import { template } from "../schema/roles.ts";
import { objectType, TEXT } from "../schema/types.ts";
import { type StepDefinition, stepSchema } from "./definition.ts";

const schema = stepSchema(z.literal("HumanInTheLoop"), {
  human: z
    .strictObject({ message: template.describe("What the person is asked to approve.") })
    .describe("The request for a person."),
});

const RESULT = objectType({
  decision: { type: "string", enum: ["approved", "rejected"] },
  comment: TEXT,
  by: TEXT,
});

export const humanInTheLoop: StepDefinition<z.infer<typeof schema>> = {
  schema,
  help: "Waits for a person to approve or reject. The result is `{decision, comment, by}`; `previous` is passed on.",
  icon: "person",
  blocks: ["human"],
  snippet: [
    "human:",
    '  message: "${2:Send this? {{ previous \\}\\}}"',
    "routes:",
    "  approved: ${3:END}",
    "  rejected: ${4:END}",
  ],
  passesPrevious: true,
  signals: () => ({ declared: ["approved", "rejected"] }),
  resultType: () => RESULT,
  summary: (step) => step.human.message,
};
