import { nameTypesOf } from "../graph/name-types.ts";
import type { Workflow } from "../graph/workflow.ts";
import type { JsonSchema } from "../schema/json-schema.ts";
import { type Finding, under } from "../problems.ts";
import { checkSchemaReferences } from "../schema/check-references.ts";
import type { Use } from "../schema/walk.ts";
import { checkParallel } from "./parallel.ts";
import { checkReads } from "./reads.ts";
import { checkRoutes, checkStepIds, checkStepReferences, stepPath } from "./routes.ts";

/** All that can be checked without other documents. `uses` are those outside the steps. */
export function checkWorkflow(workflow: Workflow, uses: readonly Use[]): Finding[] {
  const hasValidInput = nameTypesOf(workflow).input !== undefined;
  return [
    ...workflow.nodes.flatMap((node) => [
      ...node.step.findings.map((finding) => under(stepPath(node), finding)),
      ...checkStepReferences(workflow, node.step.uses, stepPath(node)),
    ]),
    ...(hasValidInput ? checkSchemaReferences(workflow.spec.input as JsonSchema, ["spec", "input"]) : []),
    ...checkStepReferences(workflow, uses),
    ...checkStepIds(workflow),
    ...checkRoutes(workflow),
    ...checkParallel(workflow),
    ...checkReads(workflow),
  ];
}
