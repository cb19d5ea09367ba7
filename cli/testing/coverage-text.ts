import { describeShares, type WorkflowCoverage } from "../../protocol/coverage.ts";

/** Each workflow's shares, then where it was not covered. The routes of a step that was never reached go without saying. */
export function coverageText(workflows: WorkflowCoverage[]): string {
  const lines = workflows.flatMap(({ workflow, file, steps }) => [
    `Coverage of ${workflow}: ${describeShares(steps)}`,
    ...steps.flatMap((step) =>
      step.count === 0
        ? `  ${file}:${step.line}:${step.column}: "${step.id}" was not reached`
        : step.routes
            .filter(({ count }) => count === 0)
            .map(
              ({ line, column, signal, to }) =>
                `  ${file}:${line}:${column}: "${step.id}" did not take ${signal} → ${to.join(", ")}`,
            ),
    ),
  ]);
  return lines.join("\n");
}
