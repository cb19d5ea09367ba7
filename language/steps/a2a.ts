import * as z from "zod";
import { reference, templates } from "../schema/roles.ts";
import { callFields, type StepDefinition, stepSchema } from "./definition.ts";

const schema = stepSchema(z.literal("A2A"), {
  a2a: z
    .strictObject({
      connection: reference("Connection").describe("A `Connection` of type `a2a`."),
      message: templates.describe("What to ask: text, or a structure, which is sent as data."),
      ...callFields,
    })
    .describe("The message to send."),
});

export type A2aStep = z.infer<typeof schema>;

export const a2a: StepDefinition<A2aStep> = {
  schema,
  help: "Sends a message to a remote agent over A2A, and waits until its task has ended. The result is the reply.",
  icon: "remote",
  blocks: ["a2a"],
  snippet: ["a2a:", "  connection: ${2:agent}", '  message: "${3:{{ previous \\}\\}}"'],
  failures: ["timeout"],
  writesOutside: () => true,
  resultType: () => undefined,
  summary: (step) => step.a2a.connection,
};
