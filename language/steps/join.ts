import * as z from "zod";
import { objectType } from "../schema/types.ts";
import { type StepDefinition, stepSchema } from "./definition.ts";

const schema = stepSchema(z.literal("Join"), {
  join: z
    .strictObject({
      require: z
        .enum(["any", "all"])
        .optional()
        .describe("`all` fails if a branch was skipped or failed. The default is `any`."),
    })
    .optional()
    .describe("Which branches must arrive."),
});

export type JoinStep = z.infer<typeof schema>;

export const join: StepDefinition<JoinStep> = {
  schema,
  help: "Waits for every live branch. The result is an object keyed by step id, with `{error}` for a failed branch.",
  icon: "git-merge",
  blocks: ["join"],
  snippet: ["join:", "  require: ${2|any,all|}"],
  notATool: true,
  resultType(_step, context) {
    const branches = Object.entries(context.branches()).map(([id, type]) => [id, type ?? {}] as const);
    return { ...objectType(Object.fromEntries(branches)), keyedByStep: true };
  },
  summary: (step) => `${step.join?.require ?? "any"} of its branches`,
};
