/** What Map and Loop have in common: something to repeat. */
import type { Finding } from "../problems.ts";
import { inlineSteps, reference } from "../schema/roles.ts";

export const repeatedFields = {
  workflow: reference("Workflow").optional().describe("The workflow to run each time."),
  steps: inlineSteps
    .optional()
    .describe("Or the steps to run each time. They see the names around this step."),
};

export function checkRepeated(
  block: string,
  { workflow, steps }: { workflow?: string; steps?: unknown[] },
): Finding[] {
  if (workflow === undefined && !steps)
    return [
      {
        code: "missing-key",
        path: [block],
        onKey: true,
        message: 'Say what to repeat, with "workflow" or "steps".',
      },
    ];
  if (workflow === undefined || !steps) return [];
  return [
    {
      code: "invalid-value",
      path: [block, "steps"],
      onKey: true,
      message: 'Use "workflow" or "steps", not both.',
    },
  ];
}

export function describeRepeated({ workflow, steps = [] }: { workflow?: string; steps?: unknown[] }): string {
  return workflow ?? `${steps.length} ${steps.length === 1 ? "step" : "steps"}`;
}

export const INLINE_SNIPPET = [
  "  steps:",
  "    - id: ${3:inner}",
  "      kind: Template",
  '      template: "{{ previous }}"',
];
