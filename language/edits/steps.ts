import { parse } from "yaml";
import { stepsById, stepsOf, withHolders } from "../graph/workflow.ts";
import { isObject, type JsonObject, toText } from "../json.ts";
import { UserError } from "../problems.ts";
import { END } from "../steps/definition.ts";
import { definitionOf, kindOf } from "../steps/registry.ts";
import { stepSnippet, withDefaults } from "../steps/snippet.ts";
import type { Draft } from "./draft.ts";
import type { Point, WorkflowEdit } from "./edit.ts";
import { destinationsOf, setRoute } from "./routes.ts";
import { addTool, removeTools } from "./tools.ts";

export const LAYOUT = ["metadata", "layout"];

export function moveSteps(draft: Draft, positions: Record<string, Point>): void {
  const layout = draft.get(LAYOUT);
  const moved = Object.entries(positions).map(([id, { x, y }]) => [
    draft.step(id).id,
    // Adding 0 turns -0 into 0.
    { x: Math.round(x) + 0, y: Math.round(y) + 0 },
  ]);
  draft.set(LAYOUT, { ...(isObject(layout) ? layout : {}), ...Object.fromEntries(moved) });
}

export function addStep(draft: Draft, edit: WorkflowEdit & { type: "add" }): void {
  const kind = kindOf({ kind: edit.kind });
  if (!kind) throw new UserError(`No step is of kind "${edit.kind}".`);
  const step = parse(withDefaults(stepSnippet(kind, stepsById(draft.workflow)).join("\n"))) as JsonObject;
  const id = step.id as string;
  const source = edit.from && draft.step(edit.from.step);
  const signal = edit.from?.signal;
  const { isRemark } = definitionOf(kind);
  const list = source?.path.slice(0, -1) ?? ["spec", "steps"];
  const steps = draft.list(list);
  // A note is written above the step that it speaks of.
  draft.set(list, steps.toSpliced(source ? source.index + (isRemark ? 0 : 1) : steps.length, 0, step));
  draft.added.push(id);
  if (edit.position && !source?.list.holder) moveSteps(draft, { [id]: edit.position });
  if (!source || isRemark) return;
  if (signal === undefined) return addTool(draft, source.id, id);

  const old = source.routes.get(signal);
  const onward = old ? destinationsOf(old) : [END];
  if (old && !old.written) draft.goesOn.set(source.id, [id]);
  else setRoute(draft, source, signal, [id]);
  const added = draft.step(id);
  const [first] = added.step.signals.declared;
  if (first === "default") draft.goesOn.set(id, onward);
  else if (first !== undefined) setRoute(draft, added, first, onward);
}

/** What led to a deleted step leads nowhere: joining its neighbours would make a route that nobody drew. */
export function deleteSteps(draft: Draft, ids: string[]): void {
  const chosen = new Set(ids.map((id) => draft.step(id)));
  const nodes = stepsOf(draft.workflow);
  const gone = new Set<unknown>(
    nodes.filter((node) => withHolders(node).some((one) => chosen.has(one))).map(({ id }) => id),
  );
  const stays = (id: unknown): boolean => !gone.has(id);
  for (const node of nodes) {
    if (gone.has(node.id)) {
      draft.prune([...LAYOUT, node.id]);
      continue;
    }
    if (node.body?.nodes.every(({ id }) => gone.has(id)))
      throw new UserError(`"${node.id}" needs a step to repeat. Add another first, or delete "${node.id}".`);
    for (const [signal, to] of node.step.routes) {
      if (to.every(stays)) continue;
      const left = to.filter(stays);
      const isChoice = left.length === 0 && node.routes.get(signal)?.type === "result";
      setRoute(draft, node, signal, isChoice ? [END] : left);
    }
    removeTools(draft, node, gone);
  }
  for (const key of ["start", "on_error"]) {
    const named = draft.list(["spec", key]).map(toText);
    if (!named.every(stays)) draft.setNames(["spec", key], named.filter(stays));
  }
  // Inner lists and later steps first, so that the paths of the others still hold.
  for (const node of nodes.toReversed()) if (chosen.has(node)) draft.set(node.path, undefined);
}
