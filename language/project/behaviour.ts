import { hash } from "node:crypto";
import { compileWorkflow, stepsOf } from "../graph/workflow.ts";
import { asList, type JsonObject, valueAt } from "../json.ts";
import { formatRef } from "../versions/reference.ts";
import { type Resource, type Snapshot, stepsIn } from "./snapshot.ts";

/** Only for mappings of settings. Inside a value, the order of keys can reach a prompt or an output. */
function sorted<Value>(record: Record<string, Value>): [string, Value][] {
  return Object.entries(record).sort(([one], [other]) => (one < other ? -1 : 1));
}

/** The `spec` without what only people read. A tool's description, or else its title, is read by a model too. */
function specOf({ spec }: Snapshot): unknown {
  const copy = { spec: JSON.parse(JSON.stringify(spec)) as JsonObject };
  // Inline steps come after their holder, and are rewritten before it.
  for (const { path, callers, step } of stepsOf(compileWorkflow(spec)).toSorted(
    (one, other) => other.path.length - one.path.length || other.index - one.index,
  )) {
    const list = valueAt(copy, path.slice(0, -1)) as unknown[];
    const at = Number(path.at(-1));
    const { title, description, group: _group, ...rest } = list[at] as JsonObject;
    if (step.typed?.definition.isRemark) list.splice(at, 1);
    else list[at] = sorted({ ...rest, ...(callers.length > 0 && { description: description ?? title }) });
  }
  return sorted(copy.spec);
}

/**
 * Stands for all that the project's files say about what a workflow does. Comments, layout, notes, titles,
 * line endings and the files that documents are in do not change it.
 */
export function behaviourHash(root: Snapshot): string {
  const tools = stepsIn(root).flatMap(({ step }) => asList(valueAt(step.value, ["agent", "tools"])));
  const isTool = (kind: string, name: string): boolean =>
    tools.some((tool) => asList(valueAt(tool, [kind])).includes(name));
  const resources = <Spec extends object>(kind: string, all: Record<string, Resource<Spec>> = {}): unknown =>
    sorted(all).map(([name, { spec, description }]) => [
      name,
      sorted(spec as JsonObject),
      isTool(kind, name) && description,
    ]);
  const digest = (snapshot: Snapshot): string =>
    hash(
      "sha256",
      JSON.stringify([
        snapshot.name,
        snapshot !== root &&
          ["workflow", "workflows"].some((key) => isTool(key, formatRef(snapshot))) &&
          snapshot.description,
        specOf(snapshot),
        resources("model", snapshot.models),
        resources("connection", snapshot.connections),
        resources("knowledge", snapshot.knowledge),
        resources("table", snapshot.tables),
        sorted(snapshot.files),
        sorted(snapshot.workflows).map(([name, place]) => [name, callees[place]]),
        snapshot.settings.mask,
        snapshot.settings.ignore,
      ]),
    );
  // A workflow is listed after those that it calls.
  const callees: string[] = [];
  for (const callee of root.callees) callees.push(digest(callee));
  return digest(root);
}
