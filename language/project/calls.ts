/** What follows from workflows calling one another. */
import { components } from "../graph/components.ts";
import { NameTypes, nameTypesOf } from "../graph/name-types.ts";
import { compileWorkflow, type Workflow } from "../graph/workflow.ts";
import { derived } from "../remembered.ts";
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

/** What is known of the calls in one revision of a project. */
const knownIn = derived((_revision: object) => ({
  circles: new Map<Document, Document[]>(),
  types: new Map<Document, NameTypes>(),
}));

/** The workflows that both call this one and are called by it, with itself. All of them get the same list. */
export function circleOf(document: Document, project: Project): Document[] {
  const { circles, types } = knownIn(project.revision);
  if (!circles.has(document)) {
    const unknownCallees = (caller: Document): Document[] =>
      calleesOf(caller, project).filter((callee) => !circles.has(callee));
    // Callees first, so that their types are there for their callers.
    for (const circle of components([document], unknownCallees).reverse()) {
      for (const member of circle) circles.set(member, circle);
      for (const member of circle) if (member.workflow) types.set(member, linkTypes(member, project));
    }
  }
  return circles.get(document) as Document[];
}

/** Whether some of its types come from other documents. */
export function hasLinks({ references }: Document): boolean {
  return references.some(({ kind }) => kind === "Workflow" || kind === "ModelDefinition");
}

function linkTypes(document: Document, project: Project): NameTypes {
  const workflow = document.workflow as Workflow;
  if (!hasLinks(document)) return nameTypesOf(workflow);
  return new NameTypes(workflow, {
    table: (model) => tableNamed(model, document, project),
    calleeOutput(name) {
      const callee = calleeNamed(name, document, project);
      const called = calledWorkflow(name, document, project);
      if (!called) return undefined;
      const isLinked = callee && circleOf(callee, project) !== circleOf(document, project);
      return (isLinked ? linkedTypesOf(callee, project) : nameTypesOf(called)).ofOutput(called);
    },
  });
}

/** A workflow's types, with those of its subflows' outputs and its tables' records. */
export function linkedTypesOf(document: Document, project: Project): NameTypes {
  circleOf(document, project);
  return knownIn(project.revision).types.get(document) as NameTypes;
}
