import * as fs from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { UserError } from "../language/problems.ts";
import { isInside, loadProject, projectRootOf } from "../language/project/load.ts";
import type { Project } from "../language/project/project.ts";
import type { SourceFile } from "../language/project/source-file.ts";
import { fileOf } from "../runner/host.ts";

export interface Target {
  project: Project;
  file: SourceFile;
}

/** The files that the paths name or hold, each once and with its own project. No path means the current folder. */
export async function targetsOf(paths: string[]): Promise<Target[]> {
  const projects = new Map<string, Project>();
  const targets = new Map<string, Target>();
  const projectAt = async (root: string): Promise<Project> => {
    const project = projects.get(root) ?? (await loadProject(fs, root, process.env));
    projects.set(root, project);
    return project;
  };
  const addFolder = async (folder: string, project: Project): Promise<void> => {
    for (const [path, file] of project.files)
      if (file.isCandidate && isInside(folder, path)) targets.set(path, { project, file });
    for (const root of project.nested)
      if (isInside(folder, root)) await addFolder(root, await projectAt(root));
  };

  for (const written of paths.length > 0 ? paths : ["."]) {
    const path = resolve(written);
    const stats = await fs.stat(path).catch(() => {
      throw new UserError(`${written} does not exist.`);
    });
    const project = await projectAt(
      await projectRootOf(fs, stats.isDirectory() ? path : dirname(path), process.cwd()),
    );
    if (!stats.isDirectory()) {
      const file = await fileOf(project, path);
      // Asked for by name, a file that cannot be read is refused even if nothing shows it to be ours.
      if (file.fault && !file.isCandidate)
        throw new UserError(`${path}:1:1: error: ${file.fault.message} (${file.fault.code})`);
      targets.set(path, { project, file });
      continue;
    }
    const before = targets.size;
    await addFolder(path, project);
    // A folder that the project ignores is still read when it is asked for by name.
    if (targets.size === before && path !== project.root) await addFolder(path, await projectAt(path));
  }
  return [...targets.values()].sort((one, other) => (one.file.path < other.file.path ? -1 : 1));
}
