import type { Node } from "../graph/graph.ts";
import { compileWorkflow, stepsById, type Workflow } from "../graph/workflow.ts";
import { asList, isObject, type Json, type JsonObject, valueAt } from "../json.ts";
import { UserError } from "../problems.ts";
import type { WrittenItems } from "../yaml/rewrite.ts";
import type { Path } from "../yaml/tree.ts";

/** A copy that shares all that is not on the path. No value removes the last key. */
function withValue(root: Json | undefined, [key, ...inner]: Path, value: Json | undefined): Json {
  if (key === undefined) return value ?? null;
  const child = valueAt(root, [key]);
  if (value === undefined && child === undefined) return root ?? null;
  const changed = inner.length === 0 ? value : withValue(child, inner, value);
  if (typeof key === "number")
    return asList(root ?? undefined).toSpliced(key, 1, ...(changed === undefined ? [] : [changed]));
  const mapping = isObject(root) ? root : {};
  if (changed !== undefined) return { ...mapping, [key]: changed };
  return Object.fromEntries(Object.entries(mapping).filter(([other]) => other !== key));
}

/** A workflow's document while it is being changed. */
export class Draft {
  value: Json;
  /** The ids of the steps that were added. */
  readonly added: string[] = [];
  /** Where steps are to go on to by `default`, if not where they went before. It is written only if it must be. */
  readonly goesOn = new Map<string, string[]>();
  /** Pasted steps keep their comments and their style. */
  readonly written: WrittenItems = new Map();
  private compiled: Workflow | undefined;

  constructor(value: Json) {
    this.value = value;
  }

  get workflow(): Workflow {
    this.compiled = compileWorkflow(this.get(["spec"]) as JsonObject);
    return this.compiled;
  }

  step(id: string): Node {
    const node = stepsById(this.workflow).get(id);
    if (!node) throw new UserError(`The step "${id}" is no longer in the workflow.`);
    return node;
  }

  /** Compiles again only if the step has moved, so that changing many steps' settings costs one compilation. */
  pathOf(id: string): Path {
    const known = this.compiled && stepsById(this.compiled).get(id)?.path;
    return known && this.get([...known, "id"]) === id ? known : this.step(id).path;
  }

  get(path: Path): Json | undefined {
    return valueAt(this.value, path);
  }

  list(path: Path): Json[] {
    return asList(this.get(path) ?? undefined);
  }

  set(path: Path, value: Json | undefined): void {
    this.value = withValue(this.value, path, value);
  }

  /** Removes a key, and its mapping too if that is then empty. */
  prune(path: Path): void {
    if (this.get(path) === undefined) return;
    this.set(path, undefined);
    const parent = path.slice(0, -1);
    if (Object.keys(this.get(parent) ?? {}).length === 0) this.set(parent, undefined);
  }

  /** One name is written without brackets, unless it had them. None removes the key. */
  setNames(path: Path, names: string[]): void {
    if (names.length === 0) this.prune(path);
    else this.set(path, names.length > 1 || Array.isArray(this.get(path)) ? names : names[0]);
  }
}
