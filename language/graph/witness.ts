import type { Node, Route } from "./graph.ts";
import type { Plan } from "./plan.ts";

const MOST_TRIES = 8;

/** Every run that reaches `reader` passes `entries`, and does not yet have the name there. */
export interface Question {
  plan: Plan;
  entries: Node[];
  reader: Node;
  writes(route: Route): boolean;
}

/** Tells whether branches that start at some steps can be steered so that none brings the name to `kept`. */
function steering(
  question: Question,
  between: Set<Node>,
  kept: Set<Node>,
): (targets: Node[], hasName: boolean) => boolean {
  const [withName, without] = [new Set<Node>(), new Set<Node>()];
  const canAvoid = (targets: Node[], hasName: boolean): boolean =>
    targets.every((to) =>
      kept.has(to) ? !hasName : !between.has(to) || (hasName ? withName : without).has(to),
    );
  for (let known = -1; known < withName.size + without.size; ) {
    known = withName.size + without.size;
    for (const node of between) {
      for (const route of node.routes.values()) {
        // No step can take this route at will.
        if (route.type === "exhausted") continue;
        if (canAvoid(route.targets, true)) withName.add(node);
        if (canAvoid(route.targets, question.writes(route))) without.add(node);
      }
    }
  }
  return canAvoid;
}

/** From the reader backwards. */
function shortestPath(
  { entries, reader }: Question,
  between: Set<Node>,
  isUsable: (route: Route) => boolean,
): Route[] | undefined {
  const reachedBy = new Map<Node, Route | undefined>(entries.map((node) => [node, undefined]));
  for (const node of reachedBy.keys()) {
    for (const route of [...node.routes.values()].filter(isUsable))
      for (const to of route.targets) if (between.has(to) && !reachedBy.has(to)) reachedBy.set(to, route);
  }
  const path: Route[] = [];
  for (let route = reachedBy.get(reader); route; route = reachedBy.get(route.from)) path.push(route);
  return reachedBy.has(reader) ? path : undefined;
}

/**
 * Looks for a run in which the reader lacks the name: one path that brings none, with every parallel branch
 * kept from bringing it either. To decide that exactly is too costly, so it may miss a run, but invents none.
 */
export function canArriveWithout(question: Question): boolean {
  const { plan, entries, reader } = question;
  const found = new Set([reader]);
  for (const node of found) {
    if (entries !== plan.start && entries.includes(node)) continue;
    for (const { from } of node.incoming) if (plan.has(from)) found.add(from);
  }
  // A loop that is entered in several places has a way around the entry.
  if (entries !== plan.start && plan.start.some((node) => found.has(node) && !entries.includes(node)))
    return canArriveWithout({ ...question, entries: plan.start });
  const between = new Set([...found].sort((one, other) => plan.positionOf(other) - plan.positionOf(one)));

  const sparesReader = steering(question, between, new Set([reader]));
  const spoilt = new Set<Route>();
  const isUsable = (route: Route): boolean =>
    !spoilt.has(route) && !question.writes(route) && sparesReader(route.targets, false);
  while (spoilt.size < MOST_TRIES) {
    const path = shortestPath(question, between, isUsable);
    if (!path) return false;
    const sparesPath = steering(question, between, new Set([reader, ...path.map(({ from }) => from)]));
    const spoiler = path.find(({ targets }) => !sparesPath(targets, false));
    if (!spoiler && sparesPath(entries, false)) return true;
    // The path as a whole is at fault where only the start's other branches spoil it.
    const [last] = path;
    if (!last) return false;
    spoilt.add(spoiler ?? last);
  }
  return false;
}
