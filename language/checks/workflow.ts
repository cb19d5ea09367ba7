import { checkSupervisor, supervisorSchema } from "../documents/supervisor.ts";
import { checkTrigger, triggerSchema } from "../documents/trigger.ts";
import type { Node } from "../graph/graph.ts";
import { nameTypesOf } from "../graph/name-types.ts";
import { listsOf, stepsOf, type Workflow } from "../graph/workflow.ts";
import { type Finding, under } from "../problems.ts";
import { checkSchemaReferences } from "../schema/check-references.ts";
import type { JsonSchema } from "../schema/json-schema.ts";
import type { Use } from "../schema/walk.ts";
import { checkParallel } from "./parallel.ts";
import { checkReads } from "./reads.ts";
import { checkRoutes, checkStepIds, checkStepReferences, stepPath } from "./routes.ts";
import { checkToolName, checkTools } from "./tools.ts";

function checkStep(node: Node): Finding[] {
  const { findings, uses } = node.step;
  // A tool's signals go back to its agent.
  const own = node.isAside ? findings.filter(({ code }) => code !== "unrouted-signal") : findings;
  return [
    ...own.map((finding) => under(node.path, finding)),
    ...checkStepReferences(node.list, uses, stepPath(node)),
    ...checkTools(node),
  ];
}

/** All that can be checked without other documents. `uses` are those outside the steps. */
export function checkWorkflow(workflow: Workflow, uses: readonly Use[]): Finding[] {
  const hasValidInput = nameTypesOf(workflow).input !== undefined;
  const supervisor = supervisorSchema.optional().safeParse(workflow.spec.supervisor, { jitless: true }).data;
  const trigger = triggerSchema.optional().safeParse(workflow.spec.trigger, { jitless: true }).data;
  return [
    ...stepsOf(workflow).flatMap(checkStep),
    ...(trigger ? checkTrigger(trigger, nameTypesOf(workflow).input) : []),
    ...(hasValidInput ? checkSchemaReferences(workflow.spec.input as JsonSchema, ["spec", "input"]) : []),
    ...(supervisor
      ? checkSupervisor(supervisor).map((finding) => under(["spec", "supervisor"], finding))
      : []),
    ...checkStepReferences(workflow, uses),
    ...uses.flatMap(({ role, text, path }) =>
      role === "tool-name" ? checkToolName(text, path, workflow) : [],
    ),
    ...checkStepIds(workflow),
    ...listsOf(workflow).flatMap((list) => [...checkRoutes(list), ...checkParallel(list)]),
    ...checkReads(workflow),
  ];
}
