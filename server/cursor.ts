import type * as z from "zod";
import { DOCUMENT_SCHEMAS } from "../language/documents/registry.ts";
import type { Node } from "../language/graph/graph.ts";
import { valueAt } from "../language/json.ts";
import type { Document } from "../language/project/document.ts";
import type { SourceFile } from "../language/project/source-file.ts";
import { schemaAt } from "../language/schema/walk.ts";
import { definitionOf, kindOf } from "../language/steps/registry.ts";
import { schemaOfStep } from "../language/steps/step.ts";
import { type Located, locateOffset, type Path } from "../language/yaml/tree.ts";
import type { NameTypes } from "../language/graph/name-types.ts";
import { linkedTypesOf } from "../language/project/calls.ts";
import type { Project } from "../language/project/project.ts";

/** What stands at an offset of a file. */
export interface Cursor {
  document: Document;
  located: Located;
  isOnKey: boolean;
}

export function cursorAt(file: SourceFile, offset: number): Cursor | undefined {
  const document = file.documents.findLast(({ yaml }) => yaml.start <= offset) ?? file.documents[0];
  if (!document) return undefined;
  const located = locateOffset(document.yaml.root, offset);
  return { document, located, isOnKey: located.key !== undefined && offset <= located.key.end };
}

/** The path of the innermost step on the way, which may be inline in another. */
export function stepPathIn(document: Document, path: Path): Path | undefined {
  let step: Path | undefined;
  let list: Path | undefined = document.kind === "Workflow" ? ["spec", "steps"] : undefined;
  while (list?.every((key, index) => key === path[index]) && typeof path[list.length] === "number") {
    step = path.slice(0, list.length + 1);
    const kind = kindOf(valueAt(document.value, step));
    const body = kind && definitionOf(kind).body;
    list = body && [...step, ...body.at];
  }
  return step;
}

export function isStepPath(document: Document, path: Path): boolean {
  return stepPathIn(document, path)?.length === path.length;
}

export function stepAt(document: Document, path: Path): Node | undefined {
  let node: Node | undefined;
  for (const key of stepPathIn(document, path) ?? [])
    if (typeof key === "number") node = (node ? node.body : document.workflow)?.nodes[key];
  return node;
}

export function schemaAtPath(document: Document, path: Path): z.ZodType | undefined {
  const step = stepPathIn(document, path);
  if (step) return schemaAt(schemaOfStep(valueAt(document.value, step)), path.slice(step.length));
  return document.kind && schemaAt(DOCUMENT_SCHEMAS[document.kind], path);
}

/** The types of the workflow that a document is, or tests. */
export function typesFor(document: Document, project: Project): NameTypes | undefined {
  const subject = document.kind === "Tests" ? project.testedBy(document) : document;
  return subject?.workflow && linkedTypesOf(subject, project);
}
