/** What follows from workflows calling one another. */
import { NameTypes, nameTypesOf } from "../graph/name-types.ts";
import { compileWorkflow, type Workflow } from "../graph/workflow.ts";
import type { Document } from "./document.ts";
import type { Project } from "./project.ts";
import { tableNamed } from "./tables.ts";

export function calleeNamed(name: string, from: Document, project: Project): Document | undefined {
  const [found, other] = project.find("Workflow", name, from.file);
  return found?.isReadable && !other ? found : undefined;
}

/** What a step runs by this name, be it a document's workflow or a published version's. */
export function calledWorkflow(name: string, from: Document, project: Project): Workflow | undefined {
  const pinned = project.published?.get(name);
  return pinned ? compileWorkflow(pinned.snapshot.spec) : calleeNamed(name, from, project)?.workflow;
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
      const called = calledWorkflow(name, document, project);
      if (!called || known.size >= 1000) return undefined;
      return (callee ? linkedTypesOf(callee, project, known) : nameTypesOf(called)).ofOutput(called);
    },
  });
  known.set(document, types);
  return types;
}
