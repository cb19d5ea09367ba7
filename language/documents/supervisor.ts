import * as z from "zod";
import type { Finding } from "../problems.ts";
import { file, reference, toolName } from "../schema/roles.ts";

const action = z.enum(["pause", "steer", "abort"]);

const rule = z.strictObject({
  when: z.enum(["tool_repeated", "budget_fraction", "iteration_reached"]).describe("What to watch for."),
  tool: toolName.optional().describe("For `tool_repeated`: only this tool."),
  count: z
    .int()
    .min(1)
    .optional()
    .describe("For `tool_repeated`: it holds each time that one tool has had this many more calls."),
  gt: z
    .number()
    .min(0)
    .max(1)
    .optional()
    .describe("For `budget_fraction`: the share of `token_budget`, else of `max_iterations`."),
  gte: z.int().min(1).optional().describe("For `iteration_reached`: the turns taken."),
  // oxlint-disable-next-line unicorn/no-thenable -- a key of the language, and never a function
  then: action.optional().describe("What to do, in place of `on_violation`."),
});

export const supervisorSchema = z.strictObject({
  watches: z
    .array(z.enum(["agents"]))
    .min(1)
    .optional()
    .describe("What it watches: the AutonomousAgent steps."),
  rules: z.array(rule).optional().describe("Checks that need no model, made after every turn."),
  model: reference("AgentModel").optional().describe("The model that judges the agent by `criteria`."),
  criteria: z.string().optional().describe("The policy, in words."),
  criteria_file: file.optional().describe("A file that holds the policy. It wins over `criteria`."),
  every_n_iterations: z
    .int()
    .min(1)
    .optional()
    .describe("The model judges after every nth turn. The default is 1."),
  on_violation: action.optional().describe("What to do when a check fails. The default is `pause`."),
  steer_message: z.string().optional().describe("What a rule tells the agent when it steers."),
});

export type SupervisorSpec = z.infer<typeof supervisorSchema>;
export type SupervisorRule = z.infer<typeof rule>;

const BOUNDS = { tool_repeated: "count", budget_fraction: "gt", iteration_reached: "gte" } as const;

export function checkSupervisor({ rules = [], model, criteria, criteria_file }: SupervisorSpec): Finding[] {
  const findings = rules.flatMap((written, index): Finding[] => {
    const path = ["rules", index];
    const bound = BOUNDS[written.when];
    const strays = [...Object.values(BOUNDS), "tool"].filter(
      (key) => key in written && key !== bound && !(key === "tool" && bound === "count"),
    );
    return [
      ...(bound in written
        ? []
        : [{ code: "missing-key" as const, path, message: `"${written.when}" needs "${bound}".` }]),
      ...strays.map(
        (key): Finding => ({
          code: "unknown-key",
          path: [...path, key],
          onKey: true,
          message: `"${written.when}" takes no "${key}".`,
        }),
      ),
    ];
  });
  const hasCriteria = (criteria ?? criteria_file) !== undefined;
  if (hasCriteria !== (model !== undefined)) {
    const message = hasCriteria
      ? 'The criteria need a "model" to judge by them.'
      : 'The model needs "criteria" or "criteria_file" to judge by.';
    findings.push({ code: "missing-key", path: [], onKey: true, message });
  }
  return findings;
}
