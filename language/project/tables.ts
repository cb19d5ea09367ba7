import type { TableSpec } from "../documents/model-definition.ts";
import type { Document } from "./document.ts";
import type { Project } from "./project.ts";

export function tableNamed(name: string, from: Document, project: Project): TableSpec | undefined {
  const [found, other] = project.find("ModelDefinition", name, from.file);
  return other ? undefined : (found?.validSpec as TableSpec | undefined);
}
