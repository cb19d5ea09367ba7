import { lstat, realpath } from "node:fs/promises";
import { basename, dirname, join, relative, sep } from "node:path";
import { normalPath, pathFault } from "../../language/project/files.ts";
import { isInside } from "../../language/project/load.ts";
import { Failure } from "../failure.ts";

export function isMissing(error: unknown): boolean {
  return ["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "");
}

/** Resolves the links in as much of the path as exists. A link to nothing has no real path. */
async function realPathOf(path: string): Promise<string | undefined> {
  try {
    return await realpath(path);
  } catch (error) {
    if (!isMissing(error)) throw error;
    // Anything else that is there now was made a moment ago, by a step beside this one.
    if ((await lstat(path).catch(() => undefined))?.isSymbolicLink()) return undefined;
    const parent = await realPathOf(dirname(path));
    return parent && join(parent, basename(path));
  }
}

/** Where a path below `folder` really is, if a workflow may use that place. It need not exist. */
export async function projectPath(root: string, folder: string, path: string): Promise<string> {
  const written = normalPath(folder === "" ? path : `${folder}/${path}`);
  const refuse = (fault: string | undefined): void => {
    if (fault) throw new Failure("resource_denied", fault);
  };
  refuse(pathFault(written));
  const [realRoot, realFolder, real] = await Promise.all([
    realpath(root),
    realPathOf(join(root, normalPath(folder))),
    realPathOf(join(root, written)),
  ]);
  if (!real || !realFolder || !isInside(realFolder, real) || !isInside(realRoot, real))
    throw new Failure("resource_denied", `"${written}" goes through a link that leads out of its folder.`);
  refuse(pathFault(relative(realRoot, real).replaceAll(sep, "/")));
  return real;
}
