import * as z from "zod";
import type { Finding } from "../problems.ts";
import { condition, expression, signal } from "../schema/roles.ts";
import { TEXT } from "../schema/types.ts";
import { type StepDefinition, stepSchema } from "./definition.ts";

const FORMS = ["when", "cases", "match"] as const;

const schema = stepSchema(z.literal("Router"), {
  when: condition.optional().describe("A condition. The signal is `true` or `false`."),
  cases: z
    .array(
      z.strictObject({
        when: condition.describe("A condition, such as `amount > 50` or `contains: refund`."),
        // oxlint-disable-next-line unicorn/no-thenable -- a key of the language, and never a function
        then: signal.describe("The signal to give if it holds."),
      }),
    )
    .min(1)
    .optional()
    .describe("The signal is the `then` of the first case that holds, else `default`."),
  match: z
    .strictObject({ field: expression.describe("A name, such as `steps.classify.tier`.") })
    .optional()
    .describe("The signal is the field's value."),
});

export type RouterStep = z.infer<typeof schema>;

export const router: StepDefinition<RouterStep> = {
  schema,
  help: "Chooses a route by a condition or a value. The result is the signal; `previous` is passed on.",
  icon: "git-branch",
  blocks: [...FORMS],
  snippet: ['when: "${2:contains: refund}"', "routes:", "  true: ${3:END}", "  false: ${4:END}"],
  passesPrevious: true,
  onlyChooses: true,
  signals({ cases, match }) {
    if (match) return { declared: [], open: {} };
    if (!cases) return { declared: ["true", "false"] };
    const hasCatchAll = cases.some(({ when }) => String(when).trim() === "true");
    return {
      declared: [...new Set([...cases.map(({ then }) => String(then)), ...(hasCatchAll ? [] : ["default"])])],
    };
  },
  notATool: true,
  resultType: () => TEXT,
  summary: ({ when, cases, match }) =>
    match?.field ?? (cases ? cases.map((one) => one.when).join(" · ") : String(when ?? "")),
  check(step): Finding[] {
    const [first, second] = FORMS.filter((form) => step[form] !== undefined);
    if (!first)
      return [{ code: "missing-key", path: [], message: 'A Router needs "when", "cases" or "match".' }];
    if (!second) return [];
    return [
      {
        code: "invalid-value",
        path: [second],
        onKey: true,
        message: `Use "${first}" or "${second}", not both.`,
      },
    ];
  },
};
