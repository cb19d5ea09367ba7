import type { Node, Route } from "../graph/graph.ts";
import { stepsById, type Workflow } from "../graph/workflow.ts";
import { UserError } from "../problems.ts";
import { END } from "../steps/definition.ts";
import { definitionOf } from "../steps/registry.ts";
import type { Draft } from "./draft.ts";

const idsOf = (nodes: Node[]): string[] => nodes.map(({ id }) => id);

export function destinationsOf(route: Route | undefined): string[] {
  return route ? [...idsOf(route.targets), ...(route.ends ? [END] : [])] : [];
}

/** A signal that must have a route ends its path once it leads nowhere. A failure then fails the run again. */
export function setRoute(draft: Draft, node: Node, signal: string, to: string[]): void {
  const isNeeded = node.step.signals.declared.includes(signal) || signal === "default";
  const isExhausted = signal === "exhausted" && node.step.value.max_visits !== undefined;
  const targets = to.length === 0 && (isNeeded || isExhausted) ? [END] : [...new Set(to)];
  draft.setNames([...node.path, "routes", signal], targets);
}

export function route(draft: Draft, id: string, signal: string, to: string[]): void {
  const node = draft.step(id);
  const written = node.step.routes.get(signal) ?? [];
  for (const target of to) {
    if (target !== END && !written.includes(target) && draft.step(target).list !== node.list)
      throw new UserError(`"${target}" is in another list of steps. A route stays within its own.`);
  }
  setRoute(draft, node, signal, to);
}

/** Writes out each unwritten route, and the start, that the change would have turned elsewhere. */
export function keepUnwrittenRoutes(draft: Draft, before: Workflow): void {
  const { workflow } = draft;
  const [earlier, nodes] = [stepsById(before), stepsById(workflow)];
  const waysInto = (node: Node | undefined): number =>
    node
      ? node.incoming.length + Number(node.list.start.includes(node)) + Number(node.list.onError === node)
      : 0;
  for (const [id, node] of nodes) {
    const { kind, routes, signals } = node.step;
    const [was, now] = [earlier.get(id)?.routes.get("default"), node.routes.get("default")];
    // What was a tool led nowhere, and must not begin to now that it is in the flow.
    const went =
      earlier.get(id)?.callers.length && !was ? [END] : was?.written === false && destinationsOf(was);
    const meant = draft.goesOn.get(id) ?? went;
    const givesDefault = signals.open !== undefined || signals.declared.includes("default");
    if (!meant || !givesDefault || routes.has("default") || (kind && definitionOf(kind).responds)) continue;
    // A step that has become a tool is no longer in the flow.
    if (node.isAside && node.callers.length > 0) continue;
    // Once a value has routes to choose from, one that matches none should fail rather than end quietly.
    const chooses =
      signals.open && [...node.routes.values()].some((one) => one.written && one.type === "result");
    if (chooses && meant.join() === END) continue;
    const to = meant.filter((target) => target === END || nodes.has(target));
    const [next] = now?.targets ?? [];
    // The checker wants a route written once something else leads to the same step.
    const isShared = waysInto(next) > Math.max(1, waysInto(next && earlier.get(next.id)));
    if (isShared || destinationsOf(now).join() !== (to.join() || END)) setRoute(draft, node, "default", to);
  }
  const start = idsOf(before.start).filter((id) => nodes.get(id)?.callers.length === 0);
  const isUnwritten = before.spec.start === undefined && workflow.spec.start === undefined;
  if (isUnwritten && start.length > 0 && start.join() !== idsOf(workflow.start).join())
    draft.setNames(["spec", "start"], start);
}
