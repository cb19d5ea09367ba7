import { isUtf8 } from "node:buffer";
import { join, posix, relative, sep } from "node:path";
import { LIMITS } from "../limits.ts";
import type { FileSystem } from "./load.ts";

/** Where credentials, history and the run store are kept. Windows takes `.env.` and `.ENV` for `.env`. */
const GUARDED = /^(?:\.env(?:\..*)?|\.git|\.vscode|\.agentgraph)[. ]*(?::.*)?$/i;

/** With forward slashes and without `./`, as the project lists its files. */
export function normalPath(written: string): string {
  return posix.normalize(written.replaceAll("\\", "/"));
}

/** Why a workflow may not use this path, as far as its text shows. */
export function pathFault(written: string): string | undefined {
  const path = normalPath(written);
  const parts = path.split("/");
  if (parts[0] === ".." || /^(?:\/|[a-z]:)/i.test(path))
    return `"${written}" is outside the project. Paths start at the project's folder.`;
  const guarded = parts.find((part) => GUARDED.test(part));
  return guarded === undefined ? undefined : `A workflow cannot reach "${guarded}".`;
}

/** Reads a file that a workflow names. With its links resolved, it must still be one that may be read. */
export async function readNamedFile(fs: FileSystem, root: string, written: string): Promise<string> {
  const [realRoot, real] = await Promise.all([
    fs.realpath(root),
    fs.realpath(join(root, normalPath(written))),
  ]);
  const fault = pathFault(written) ?? pathFault(relative(realRoot, real).replaceAll(sep, "/"));
  if (fault) throw new Error(fault);
  if ((await fs.stat(real)).size > LIMITS.fileBytes) throw new Error("It is larger than 10 MB.");
  const bytes = await fs.readFile(real);
  if (!isUtf8(bytes)) throw new Error("It is not UTF-8. Save it with that encoding.");
  return new TextDecoder().decode(bytes);
}
