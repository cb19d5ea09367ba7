import { asList, isObject, valueAt } from "../json.ts";
import { isReservedName, resultName } from "../names.ts";
import { derived } from "../remembered.ts";
import type { JsonSchema } from "../schema/json-schema.ts";
import type { Path } from "../yaml/tree.ts";
import type { Node } from "./graph.ts";
import { findOutward, rootOf, stepsOf, type Workflow, withHolders } from "./workflow.ts";

/** The names that a workflow's steps write, or that its input declares. */
export const declaredNames = derived((root: Workflow): Set<string> => {
  const fields = valueAt(root.spec, ["input", "properties"]);
  const written = stepsOf(root).flatMap(({ step }) => step.names.map(({ name }) => name));
  return new Set([...written, ...Object.keys(isObject(fields) ? fields : {})]);
});

/** What a step reads from `args`, and the names that it reads and nothing else gives. */
const derivedParameters = derived((tool: Node): JsonSchema => {
  const declared = declaredNames(rootOf(tool.list));
  const required = new Map<string, boolean>();
  for (const { step } of [tool, ...(tool.body ? stepsOf(tool.body) : [])]) {
    for (const name of step.typed?.definition.arguments?.(step.typed.data) ?? [])
      required.set(name, required.get(name) === true);
    for (const {
      segments: [first, second],
      guarded,
    } of step.reads) {
      const name = String(first.key);
      const argument =
        name === "args" ? second?.key : isReservedName(name) || declared.has(name) ? undefined : name;
      if (argument !== undefined)
        required.set(String(argument), required.get(String(argument)) === true || !guarded);
    }
  }
  return {
    type: "object",
    properties: Object.fromEntries(Array.from(required.keys(), (name) => [name, {}])),
    required: [...required.keys()].filter((name) => required.get(name)),
  };
});

export function parametersOf(written: JsonSchema | undefined, tool: Node): JsonSchema {
  return written ? { type: "object", ...written } : derivedParameters(tool);
}

/**
 * The arguments that the text at `path` of a step can read: one schema for each way that it is called.
 * An empty schema stands for those of a tool that is not a step, which only a run can know.
 */
export function argumentsAt(node: Node, path: Path): JsonSchema[] {
  if (path[1] !== "tools" || path[3] !== "approval") {
    return withHolders(node).flatMap((tool) =>
      tool.callers.map(({ use }) => parametersOf(use.parameters, tool)),
    );
  }
  const use = node.step.tools.find(({ at }) => at[2] === path[2]);
  const tool = use && findOutward(node.list, use.ref);
  return [tool ? parametersOf(use.parameters, tool) : {}];
}

export function isArgumentAt(node: Node, path: Path, name: string): boolean {
  return argumentsAt(node, path).some(({ properties = {} }) => Object.hasOwn(properties, name));
}

/** What the tools of an agent write for later steps, when they are called. */
export function namesLentBy({ step, list }: Node): string[] {
  return step.tools.flatMap(({ ref, writesContext }) => {
    const tool = writesContext ? findOutward(list, ref) : undefined;
    return tool ? [resultName(tool.id), ...tool.step.names.map(({ name }) => name)] : [];
  });
}

/** A model knows a pinned workflow by its name alone. */
function withoutVersion(name: unknown): unknown {
  return typeof name === "string" ? name.split("@")[0] : name;
}

/** What these agents' models can call, and whether that is all: a server's tools are known only to a run. */
export function toolNamesOf(agents: Node[]): { names: string[]; isComplete: boolean } {
  const entries = agents.flatMap(({ step }) => asList(valueAt(step.value, ["agent", "tools"])));
  const names = entries.map(
    (entry) =>
      valueAt(entry, ["ref"]) ?? valueAt(entry, ["builtin"]) ?? withoutVersion(valueAt(entry, ["workflow"])),
  );
  const own = agents.flatMap(({ step }) => (valueAt(step.value, ["agent", "skills"]) ? ["load_skill"] : []));
  return {
    names: [...new Set([...names.filter((name) => typeof name === "string"), ...own])],
    isComplete: !names.includes(undefined),
  };
}
