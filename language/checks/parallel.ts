import type { Node } from "../graph/graph.ts";
import { nameTypesOf } from "../graph/name-types.ts";
import { branchesBelow, forksOf } from "../graph/parallel.ts";
import type { Plan } from "../graph/plan.ts";
import type { Workflow } from "../graph/workflow.ts";
import type { Finding } from "../problems.ts";
import { stepPath } from "./routes.ts";

/** Pairs each of a group's steps with an earlier one that can be reached beside it. */
function rivals(
  plan: Plan,
  groups: Node[][],
  clash: (one: Node, other: Node) => boolean,
): [group: number, Node, Node][] {
  const groupsOf = new Map<Node, number[]>();
  for (const [index, group] of groups.entries()) {
    if (group.length > 1)
      for (const node of group) groupsOf.set(node, [...(groupsOf.get(node) ?? []), index]);
  }
  if (groupsOf.size === 0) return [];

  const found = new Map<string, [number, Node, Node]>();
  for (const fork of forksOf(plan)) {
    const seen = new Map<number, Map<Node, Node>>();
    for (const [node, branch] of branchesBelow(plan, fork, (candidate) => groupsOf.has(candidate))) {
      for (const group of groupsOf.get(node) ?? []) {
        const byBranch = seen.get(group) ?? new Map<Node, Node>();
        seen.set(group, byBranch);
        // Only the last on each branch is kept: if that one comes before this step, so do those that lead to it.
        for (const [otherBranch, other] of byBranch) {
          if (otherBranch === branch || !clash(other, node)) continue;
          const [first, second] = other.index < node.index ? [other, node] : [node, other];
          found.set(`${group} ${second.index}`, [group, first, second]);
          break;
        }
        byBranch.set(branch, node);
      }
    }
  }
  return [...found.values()];
}

function checkResponses(plan: Plan): Finding[] {
  const responses = plan.order.filter(({ step }) => step.typed?.definition.responds);
  return rivals(plan, [responses], () => true).map(([, first, second]) => ({
    code: "two-responses",
    path: stepPath(second, "id"),
    message: `One run can reach both "${first.id}" and "${second.id}", but has one output. Let the branches meet, and respond once.`,
  }));
}

function checkWriters(workflow: Workflow, plan: Plan): Finding[] {
  const written = [...nameTypesOf(workflow).writers];
  const groups = written.map(([, writers]) => {
    if (writers.length < 2) return [];
    const nodes = writers.map(({ node }) => node).filter((node) => plan.has(node));
    nodes.sort((one, other) => plan.positionOf(one) - plan.positionOf(other));
    // The usual case, which spares the search: each writer waits for the one before.
    return nodes.slice(1).every((node, index) => plan.precedes(nodes[index] as Node, node)) ? [] : nodes;
  });
  return rivals(plan, groups, (earlier, later) => !plan.precedes(earlier, later)).map(
    ([group, first, second]) => {
      const [name] = written[group] ?? [];
      return {
        code: "parallel-writers",
        path: stepPath(second, ...(second.step.names.find((own) => own.name === name)?.at ?? [])),
        message: `"${first.id}" runs in parallel with this step and also writes "${name}". Give each its own name.`,
      };
    },
  );
}

export function checkParallel(workflow: Workflow): Finding[] {
  return workflow.sound
    ? workflow.plans.flatMap((plan) => [...checkResponses(plan), ...checkWriters(workflow, plan)])
    : [];
}
