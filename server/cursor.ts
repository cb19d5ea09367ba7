import type * as z from "zod";
import { DOCUMENT_SCHEMAS } from "../language/documents/registry.ts";
import type { Node } from "../language/graph/graph.ts";
import { valueAt } from "../language/json.ts";
import type { Document } from "../language/project/document.ts";
import type { SourceFile } from "../language/project/source-file.ts";
import { schemaAt } from "../language/schema/walk.ts";
import { schemaOfStep } from "../language/steps/step.ts";
import { type Located, locateOffset, type Path } from "../language/yaml/tree.ts";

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

export function isInStep(document: Document, path: Path): boolean {
  return (
    document.kind === "Workflow" && path[0] === "spec" && path[1] === "steps" && typeof path[2] === "number"
  );
}

export function stepAt(document: Document, path: Path): Node | undefined {
  return isInStep(document, path) ? document.workflow?.nodes[Number(path[2])] : undefined;
}

export function schemaAtPath(document: Document, path: Path): z.ZodType | undefined {
  if (isInStep(document, path))
    return schemaAt(schemaOfStep(valueAt(document.value, path.slice(0, 3))), path.slice(3));
  return document.kind && schemaAt(DOCUMENT_SCHEMAS[document.kind], path);
}
