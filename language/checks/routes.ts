import { type Node, type Route, targetsOf } from "../graph/graph.ts";
import type { Plan, Region } from "../graph/plan.ts";
import { rootOf, stepsById, stepsOf, type Workflow } from "../graph/workflow.ts";
import { LIMITS } from "../limits.ts";
import type { Finding } from "../problems.ts";
import { derived } from "../remembered.ts";
import type { Use } from "../schema/walk.ts";
import { END } from "../steps/definition.ts";
import { didYouMean, freeName, quoteAll, shortlister } from "../suggest.ts";
import type { Path } from "../yaml/tree.ts";

export function stepPath(node: Node, ...inner: Path): Path {
  return [...node.path, ...inner];
}

const idsLike = derived((workflow: Workflow) => shortlister([...stepsById(workflow).keys()]));

export function noSuchStep(
  workflow: Workflow,
  id: string,
  also: string[] = [],
): { message: string; replacement?: string } {
  if (stepsById(rootOf(workflow)).has(id))
    return { message: `"${id}" is in another list of steps. A route stays within its own.` };
  return didYouMean(`No step is named "${id}".`, id, [...idsLike(workflow)(id), ...also]);
}

/** `prefix` leads to the value that the uses were found in. */
export function checkStepReferences(
  workflow: Workflow,
  uses: readonly Use[],
  prefix: Path = [],
  known = workflow.byId,
): Finding[] {
  const findings: Finding[] = [];
  for (const { role, text, path, onKey } of uses) {
    const isTarget = role === "route-target";
    if ((isTarget ? text === END : role !== "step-reference") || known.has(text)) continue;
    findings.push({
      code: "unknown-step",
      path: [...prefix, ...path],
      onKey,
      ...noSuchStep(workflow, text, isTarget ? [END] : []),
    });
  }
  return findings;
}

export function checkStepIds(workflow: Workflow): Finding[] {
  const byId = stepsById(workflow);
  return stepsOf(workflow)
    .filter((node) => node.id !== "" && byId.get(node.id) !== node)
    .map((node) => ({
      code: "duplicate-name",
      path: stepPath(node, "id"),
      message: `A step above is also named "${node.id}".`,
      replacement: freeName(node.id, byId),
    }));
}

function otherWayInto(workflow: Workflow, unwritten: Route, next: Node): string | undefined {
  const isBack = ({ from }: Route): boolean => workflow.plans.some((plan) => plan.leadsBack(from, next));
  const other = next.incoming.find((route) => route !== unwritten && !isBack(route));
  if (other) return `the "${other.signal}" route of "${other.from.id}"`;
  if (workflow.onError === next) return '"on_error"';
  return workflow.start.includes(next) ? '"start"' : undefined;
}

function checkRunningOn(workflow: Workflow, node: Node): Finding[] {
  const route = node.routes.get("default");
  const [next] = route && !route.written ? route.targets : [];
  const other = route && next && otherWayInto(workflow, route, next);
  if (!other) return [];
  const message =
    `"${node.id}" has no "default" route, so it would run on into "${next.id}", which ${other} also leads to. ` +
    `Write "routes: { default: END }", or "default: ${next.id}" if that is meant.`;
  const addition = {
    title: "End the path here",
    path: stepPath(node),
    keys: ["routes", "default"],
    value: END,
  };
  return [{ code: "ambiguous-next", path: stepPath(node, "id"), message, addition }];
}

function checkLoop(plan: Plan, loop: Region): Finding[] {
  const nodes = plan.order.slice(loop.first, loop.end);
  const findings: Finding[] = [];
  let hasExit = false;
  for (const node of nodes) {
    for (const { signal, targets, ends } of node.routes.values()) {
      const outside = [
        ...targets.filter((target) => !plan.holds(loop, target)).map(({ id }) => id),
        ...(ends ? [END] : []),
      ];
      hasExit ||= outside.length > 0;
      if (outside.length === 0 || !targets.some((target) => plan.holds(loop, target))) continue;
      const message = `This list both stays in the loop at "${loop.head?.id}" and leaves it for ${quoteAll(outside)}. A route does one or the other.`;
      findings.push({ code: "mixed-loop-route", path: stepPath(node, "routes", signal), message });
    }
  }
  if (hasExit) return findings;
  const message = `No route leaves the loop of ${quoteAll(
    nodes.map(({ id }) => id),
    6,
  )}. Add one, or set "max_visits" and route "exhausted".`;
  return [{ code: "endless-loop", path: stepPath(loop.head as Node, "id"), message }];
}

function checkReachable(workflow: Workflow): Finding[] {
  const lost = workflow.nodes.filter(
    (node) => !node.isAside && !workflow.plans.some((plan) => plan.has(node)),
  );
  const followers = new Set(lost.flatMap(targetsOf));
  return lost.map((node) => ({
    code: "unreachable-step",
    path: stepPath(node, "id"),
    message: followers.has(node)
      ? `Only steps that never run lead to "${node.id}".`
      : `No route leads to "${node.id}", so it never runs.`,
  }));
}

export function checkRoutes(workflow: Workflow): Finding[] {
  const tooDeepAt = workflow.plans.find((plan) => plan.tooDeepAt)?.tooDeepAt;
  if (tooDeepAt) {
    return [
      {
        code: "too-large",
        path: stepPath(tooDeepAt, "id"),
        message: `Loops nest more than ${LIMITS.loopNesting} deep here.`,
      },
    ];
  }
  if (!workflow.sound) return [];
  return [
    ...workflow.nodes.flatMap((node) => checkRunningOn(workflow, node)),
    ...workflow.plans.flatMap((plan) => plan.loops.flatMap((loop) => checkLoop(plan, loop))),
    ...checkReachable(workflow),
  ];
}
