import { connectionTypeAt, formsFor } from "../../../language/documents/connection.ts";
import type { Document } from "../../../language/project/document.ts";
import type { Path } from "../../../language/yaml/tree.ts";

/** False for a key of a connection that its type does not take. */
export function fitsConnection({ kind, spec }: Document, path: Path, key: string): boolean {
  if (kind !== "Connection" || path.join() !== "spec" || spec?.type === undefined) return true;
  return formsFor(spec).flat().includes(key);
}

/** False for a connection of another type than the reference at `path` needs. */
export function fitsReference({ kind, spec }: Document, path: Path): boolean {
  const needed = kind === "Connection" ? connectionTypeAt(path) : undefined;
  return needed === undefined || spec?.type === needed;
}
