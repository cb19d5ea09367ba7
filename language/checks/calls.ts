import type { Node } from "../graph/graph.ts";
import { nameTypesOf } from "../graph/name-types.ts";
import { stepsOf } from "../graph/workflow.ts";
import { isObject, valueAt } from "../json.ts";
import type { Finding } from "../problems.ts";
import {
  calledWorkflow,
  calleeNamed,
  circleOf,
  hasLinks,
  linkedTypesOf,
  reachedFrom,
} from "../project/calls.ts";
import type { Document } from "../project/document.ts";
import type { Project } from "../project/project.ts";
import { fieldsOf, fieldType } from "../schema/types.ts";
import { didYouMean, quoteAll } from "../suggest.ts";
import { checkReads } from "./reads.ts";
import { stepPath } from "./routes.ts";

function checkRecursion(document: Document, project: Project): Finding[] {
  const cycles = new Map<Document, string | undefined>();
  const cycleThrough = (callee: Document): string | undefined => {
    if (circleOf(callee, project) !== circleOf(document, project)) return undefined;
    const reached = reachedFrom(callee, project);
    const chain: string[] = [];
    for (let at = reached.has(document) ? document : undefined; at; at = reached.get(at))
      chain.unshift(at.name);
    return chain.length > 0 ? [document.name, ...chain].join(" → ") : undefined;
  };
  return document.references.flatMap(({ kind, name, path }): Finding | [] => {
    const callee = kind === "Workflow" ? calleeNamed(name, document, project) : undefined;
    if (callee && !cycles.has(callee)) cycles.set(callee, cycleThrough(callee));
    const cycle = callee && cycles.get(callee);
    return cycle
      ? {
          code: "recursive-workflow",
          path,
          message: `"${document.name}" would call itself: ${cycle}. To repeat steps, use a Loop.`,
        }
      : [];
  });
}

function checkInput(node: Node, document: Document, project: Project): Finding[] {
  const [name, input] = ["workflow", "input"].map((key) => valueAt(node.step.value, ["subflow", key]));
  if (typeof name !== "string" || !isObject(input)) return [];
  const callee = calledWorkflow(name, document, project);
  const type = callee && nameTypesOf(callee).input;
  if (!type) return [];
  const path = stepPath(node, "subflow", "input");
  const fields = Object.keys(fieldsOf(type));
  const unknown = Object.keys(input)
    .filter((key) => fieldType(type, key) === "absent")
    .map(
      (key): Finding => ({
        code: "unknown-field",
        path: [...path, key],
        onKey: true,
        ...didYouMean(`The input of "${name}" has no field "${key}".`, key, fields),
      }),
    );
  const missing = (type.required ?? []).filter(
    (key) => !Object.hasOwn(input, key) && type.properties?.[key]?.default === undefined,
  );
  if (unknown.length > 0 || missing.length === 0) return unknown;
  return [{ code: "missing-key", path, onKey: true, message: `"${name}" also needs ${quoteAll(missing)}.` }];
}

/** What a workflow says of those that it calls, and reads from their results and from records. */
export function checkCalls(document: Document, project: Project): Finding[] {
  const { workflow } = document;
  if (!workflow || !hasLinks(document)) return [];
  return [
    ...checkRecursion(document, project),
    ...stepsOf(workflow).flatMap((node) => checkInput(node, document, project)),
    ...checkReads(workflow, linkedTypesOf(document, project)).filter(({ code }) => code === "unknown-field"),
  ];
}
