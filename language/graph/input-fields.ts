import { isReservedName } from "../names.ts";
import type { Path } from "../yaml/tree.ts";
import type { Node } from "./graph.ts";
import { argumentsAt, declaredNames } from "./tools.ts";
import { rootOf, stepsOf, type Workflow, withHolders } from "./workflow.ts";

/** The names that are taken for fields of the input, since nothing else gives them. */
export function inputFieldsOf(workflow: Workflow): string[] {
  const declared = declaredNames(rootOf(workflow));
  const fields = stepsOf(rootOf(workflow)).flatMap((node) =>
    node.step.reads.flatMap(({ segments: [first, field], path }) => {
      const name = String(first.key);
      if (name === "input")
        return typeof field?.key === "string" && !/^(?:size|first|last)$/.test(field.key) ? field.key : [];
      return isReservedName(name) || declared.has(name) || isLent(name, node, path) ? [] : name;
    }),
  );
  return [...new Set(fields)];
}

/** Whether a tool call, or a step around this one, gives the name. */
function isLent(name: string, node: Node, path: Path): boolean {
  return (
    argumentsAt(node, path).some(({ properties }) => !properties || Object.hasOwn(properties, name)) ||
    withHolders(node).some(({ list }) => list.holder?.step.body?.names.includes(name))
  );
}
