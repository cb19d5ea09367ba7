import { isObject, type JsonObject } from "../../language/json.ts";
import type { Snapshot } from "../../language/project/snapshot.ts";
import { formatRef } from "../../language/versions/reference.ts";
import type { Tool } from "./tool.ts";

function describe({ name, description }: Snapshot): string {
  return description ?? `Runs the workflow "${name}".`;
}

/** One whose input is an object takes it as the arguments; any other takes `input`. */
export function workflowParameters({ spec }: Snapshot): { parameters: JsonObject; takesFields: boolean } {
  const { $defs, ...input } = isObject(spec.input)
    ? spec.input
    : ({ type: "string", description: "The request, in full." } as JsonObject);
  const takesFields = input.properties !== undefined;
  const parameters = takesFields ? input : { properties: { input }, required: ["input"] };
  return {
    parameters: { ...parameters, type: "object", ...($defs !== undefined && { $defs }) },
    takesFields,
  };
}

/** A workflow as a subagent. */
export function workflowTool(callee: Snapshot): Tool {
  const { parameters, takesFields } = workflowParameters(callee);
  return {
    name: callee.name,
    kind: "Subflow",
    isRead: false,
    description: describe(callee),
    parameters,
    run: (args, context) =>
      context.runFlow({
        workflow: formatRef(callee),
        input: takesFields ? args : (args.input ?? null),
        label: `In "${formatRef(callee)}"`,
      }),
  };
}

export function runWorkflowTool(callees: Snapshot[]): Tool {
  const list = callees.map(
    (callee) =>
      `- ${formatRef(callee)}: ${describe(callee)}${callee.spec.input ? ` Its input: ${JSON.stringify(callee.spec.input)}` : ""}`,
  );
  return {
    name: "run_workflow",
    kind: "Subflow",
    isRead: false,
    description: `Runs one of these workflows, and gives its output.\n${list.join("\n")}`,
    parameters: {
      type: "object",
      properties: { workflow: { type: "string", enum: callees.map(formatRef) }, input: {} },
      required: ["workflow", "input"],
    },
    run: ({ workflow, input = null }, context) =>
      context.runFlow({ workflow: workflow as string, input, label: `In "${workflow as string}"` }),
  };
}
