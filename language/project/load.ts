import { isUtf8 } from "node:buffer";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { parseEnv } from "node:util";
import ignore, { type Ignore } from "ignore";
import { PROJECT_FILE } from "../documents/project.ts";
import { LIMITS } from "../limits.ts";
import { UserError } from "../problems.ts";
import { Published } from "../versions/published.ts";
import { type Environment, Project } from "./project.ts";
import { type FileFault, isYamlPath, TOO_LARGE } from "./source-file.ts";

interface Entry {
  name: string;
  isFile(): boolean;
  isDirectory(): boolean;
  isSymbolicLink(): boolean;
}

/** `node:fs/promises` fits this. */
export interface FileSystem {
  readFile(path: string): Promise<Uint8Array>;
  readdir(path: string, options: { withFileTypes: true }): Promise<Entry[]>;
  stat(path: string): Promise<{ size: number; isFile(): boolean }>;
  realpath(path: string): Promise<string>;
}

/** `.gitignore` patterns, and the folder that they are relative to. */
interface Rules {
  folder: string;
  patterns: Ignore;
}

const NEVER_READ = new Set(["node_modules", ".git", ".agentgraph"]);
const NOT_UTF8: FileFault = {
  code: "unreadable-file",
  message: "The file is not UTF-8. Save it with that encoding.",
};

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

function exists(fs: FileSystem, path: string): Promise<boolean> {
  return fs.stat(path).then(
    () => true,
    () => false,
  );
}

/** The nearest folder, from this one upward, that holds an entry of that name. */
export async function folderHolding(
  fs: FileSystem,
  folder: string,
  name: string,
): Promise<string | undefined> {
  if (await exists(fs, join(folder, name))) return folder;
  return dirname(folder) === folder ? undefined : folderHolding(fs, dirname(folder), name);
}

/** `openFolder` is the workspace folder, or the current one. */
export async function projectRootOf(
  fs: FileSystem,
  folder: string,
  openFolder: string | undefined,
): Promise<string> {
  const marked = await folderHolding(fs, folder, PROJECT_FILE);
  return marked ?? (openFolder !== undefined && isInside(openFolder, folder) ? openFolder : folder);
}

async function readText(
  fs: FileSystem,
  path: string,
): Promise<{ text: string; fault?: FileFault } | undefined> {
  try {
    const stats = await fs.stat(path);
    if (!stats.isFile()) return undefined;
    if (stats.size > LIMITS.fileBytes) return { text: "", fault: TOO_LARGE };
    const bytes = await fs.readFile(path);
    return { text: new TextDecoder().decode(bytes), fault: isUtf8(bytes) ? undefined : NOT_UTF8 };
  } catch (error) {
    const { code, message } = error as Error & { code?: string };
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    return { text: "", fault: { code: "unreadable-file", message: `The file cannot be read: ${message}` } };
  }
}

/** Brings one file up to date with the disk, where it may no longer be. */
export async function loadFile(
  fs: FileSystem,
  project: Project,
  path: string,
  isHeld?: (path: string) => boolean,
): Promise<void> {
  const read = await readText(fs, path);
  if (isHeld?.(path)) return;
  if (read) project.set(path, read.text, read.fault);
  else project.delete(path);
}

export async function loadDotEnv(fs: FileSystem, project: Project): Promise<void> {
  const read = await readText(fs, join(project.root, ".env"));
  project.dotEnv = parseEnv(read?.text.replaceAll(/\r\n?/g, "\n") ?? "");
  project.dotEnvFault = read?.fault?.message;
}

async function gitRules(fs: FileSystem, folder: string): Promise<Rules[]> {
  const read = await readText(fs, join(folder, ".gitignore"));
  return read ? [{ folder, patterns: ignore().add(read.text) }] : [];
}

function matches(rules: Rules[], path: string, suffix: string): boolean {
  return rules.some(({ folder, patterns }) =>
    patterns.ignores(relative(folder, path).replaceAll(sep, "/") + suffix),
  );
}

/** The rules of the repository above the project, but for those that would hide the project itself. */
async function inheritedRules(fs: FileSystem, root: string): Promise<Rules[]> {
  const repository = await folderHolding(fs, root, ".git");
  const rules: Rules[] = [];
  for (let folder = root; repository !== undefined && folder !== repository; ) {
    folder = dirname(folder);
    rules.push(...(await gitRules(fs, folder)));
  }
  return rules.filter((rule) => !matches([rule], root, "/"));
}

/** The project's YAML files. Git's rules hide only folders: an ignored file may well hold one machine's model. */
async function listFiles(
  fs: FileSystem,
  project: Project,
): Promise<{ files: string[]; nested: string[]; all: Set<string>; folders: Set<string> }> {
  const { root } = project;
  const ownRules = [{ folder: root, patterns: ignore().add(project.settings.ignore ?? []) }];
  const found = {
    files: [] as string[],
    nested: [] as string[],
    all: new Set<string>(),
    folders: new Set<string>(),
  };
  let seen = 0;

  const staysInside = (link: string): Promise<boolean> =>
    Promise.all([fs.realpath(root), fs.realpath(link)]).then(
      ([folder, target]) => isInside(folder, target),
      () => false,
    );
  const walk = async (folder: string, outerRules: Rules[]): Promise<void> => {
    const entries = await fs.readdir(folder, { withFileTypes: true }).catch(() => []);
    const holds = (name: string): boolean => entries.some((entry) => entry.name === name);
    if (folder !== root && holds(PROJECT_FILE)) return void found.nested.push(folder);
    found.folders.add(folder);
    seen += entries.length;
    if (seen > LIMITS.projectEntries) {
      const advice = `Put an ${PROJECT_FILE} in the folder that holds your agents, or list folders under its "ignore".`;
      throw new UserError(
        `${root} holds more than ${LIMITS.projectEntries.toLocaleString("en-US")} files. ${advice}`,
      );
    }
    const rules = holds(".gitignore") ? [...outerRules, ...(await gitRules(fs, folder))] : outerRules;
    const visits = entries.map(async (entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) {
        if (!NEVER_READ.has(entry.name) && !matches([...rules, ...ownRules], path, "/"))
          await walk(path, rules);
      } else if (!matches(ownRules, path, "")) {
        found.all.add(project.relative(path));
        if (!isYamlPath(entry.name)) return;
        if (entry.isFile() || (entry.isSymbolicLink() && (await staysInside(path)))) found.files.push(path);
      }
    });
    await Promise.all(visits);
  };
  await walk(root, await inheritedRules(fs, root));
  return { files: found.files.sort(), nested: found.nested.sort(), all: found.all, folders: found.folders };
}

/** Brings the project up to date with the disk, but for the files whose text an editor holds. */
export async function scanProject(
  fs: FileSystem,
  project: Project,
  isHeld?: (path: string) => boolean,
): Promise<void> {
  await Promise.all([
    loadFile(fs, project, join(project.root, PROJECT_FILE), isHeld),
    loadDotEnv(fs, project),
  ]);
  const { files, nested, all, folders } = await listFiles(fs, project);
  project.allPaths = all;
  project.folders = folders;
  project.nested = nested;
  project.setListed(files);
  for (const path of project.files.keys())
    if (!project.isListed(path) && !isHeld?.(path)) project.delete(path);
  // A few readers share the list, which keeps far below the limit on open files.
  const queue = files.values();
  const read = async (): Promise<void> => {
    for (const path of queue) await loadFile(fs, project, path, isHeld);
  };
  await Promise.all(Array.from({ length: 16 }, read));
  const texts = Array.from(project.files.values(), ({ text }) => text);
  project.published = await Published.load(fs, project.root, texts);
  project.revision = {};
}

export async function loadProject(fs: FileSystem, root: string, environment: Environment): Promise<Project> {
  const project = new Project(root, environment);
  await scanProject(fs, project);
  return project;
}
