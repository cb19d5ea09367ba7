import { type Node, targetsOf } from "./graph.ts";
import type { Plan } from "./plan.ts";

/** The lists of steps that start together. */
export function forksOf(plan: Plan): Node[][] {
  const lists = plan.order.flatMap((node) =>
    Array.from(node.routes.values(), ({ targets }) =>
      targets.filter((target) => !plan.leadsBack(node, target)),
    ),
  );
  return [plan.start, ...lists].filter((list) => list.length > 1);
}

/**
 * Gives each watched step below a fork its branch: the first step that every path from the fork to it passes.
 * Two steps can both be reached in one run, by separate paths, exactly when their branches differ.
 */
export function branchesBelow(plan: Plan, fork: Node[], isWatched: (node: Node) => boolean): Map<Node, Node> {
  const frontier = new Map<Node, Node>(fork.map((node) => [node, node]));
  const sizes = new Map<Node, number>(fork.map((node) => [node, 1]));
  const count = (branch: Node, change: number): void => {
    const size = (sizes.get(branch) ?? 0) + change;
    if (size === 0) sizes.delete(branch);
    else sizes.set(branch, size);
  };
  const watched = new Map<Node, Node>();
  let hasMet = false;
  let position = fork.reduce((least, node) => Math.min(least, plan.positionOf(node)), Infinity);
  // Once one branch is left, all below it is on that branch, and matters only against a step already seen.
  while (sizes.size > (watched.size > 0 ? 0 : 1)) {
    const node = plan.order[position++] as Node;
    const branch = frontier.get(node);
    if (!branch) continue;
    if (!hasMet && sizes.size === 1 && sizes.get(branch) === 1) {
      hasMet = true;
      // All that follows passes through this step, and so comes after whatever leads to it.
      if (Array.from(watched.keys()).every((seen) => plan.precedes(seen, node))) break;
    }
    if (isWatched(node)) watched.set(node, branch);
    for (const target of targetsOf(node)) {
      const known = frontier.get(target);
      if (known === branch || known === target || plan.leadsBack(node, target)) continue;
      if (known) count(known, -1);
      frontier.set(target, known ? target : branch);
      count(known ? target : branch, 1);
    }
    count(branch, -1);
  }
  return watched;
}
