/** What follows from workflows calling one another. */
import { NameTypes, nameTypesOf } from "../graph/name-types.ts";
import type { Workflow } from "../graph/workflow.ts";
import type { Document } from "./document.ts";
import type { Project } from "./project.ts";
import { tableNamed } from "./tables.ts";

export function calleeNamed(name: string, from: Document, project: Project): Document | undefined {
  const [found, other] = project.find("Workflow", name, from.file);
  return found?.isReadable && !other ? found : undefined;
}

export function calleesOf(document: Document, project: Project): Document[] {
  const names = new Set(
    document.references.filter(({ kind }) => kind === "Workflow").map(({ name }) => name),
  );
  return [...names].flatMap((name) => calleeNamed(name, document, project) ?? []);
}

/** Every workflow that a run of this one can come to, each with the one that first leads to it. */
export function reachedFrom(document: Document, project: Project): Map<Document, Document | undefined> {
  const reached = new Map<Document, Document | undefined>([[document, undefined]]);
  for (const caller of reached.keys())
    for (const callee of calleesOf(caller, project)) if (!reached.has(callee)) reached.set(callee, caller);
  return reached;
}

/** Whether some of its types come from other documents. */
export function hasLinks({ references }: Document): boolean {
  return references.some(({ kind }) => kind === "Workflow" || kind === "ModelDefinition");
}

/** A workflow's types, with those of its subflows' outputs and its tables' records. */
export function linkedTypesOf(
  document: Document,
  project: Project,
  known = new Map<Document, NameTypes>(),
): NameTypes {
  const workflow = document.workflow as Workflow;
  const linked = known.get(document);
  if (linked || !hasLinks(document)) return linked ?? nameTypesOf(workflow);
  // Stands in while the callees are worked out, in case one leads back here.
  known.set(document, nameTypesOf(workflow));
  const types = new NameTypes(workflow, {
    table: (model) => tableNamed(model, document, project),
    calleeOutput(name) {
      const callee = calleeNamed(name, document, project);
      return callee?.workflow && known.size < 1000
        ? linkedTypesOf(callee, project, known).ofOutput(callee.workflow)
        : undefined;
    },
  });
  known.set(document, types);
  return types;
}
