import * as fs from "node:fs/promises";
import { basename, dirname } from "node:path";
import { setImmediate as yieldToRequests } from "node:timers/promises";
import { PROJECT_FILE } from "../language/documents/project.ts";
import { isInside, loadFile, projectRootOf, scanProject } from "../language/project/load.ts";
import { type Environment, Project } from "../language/project/project.ts";
import { isYamlPath, SourceFile } from "../language/project/source-file.ts";
import { refOfFile } from "../language/versions/reference.ts";

export interface Opened {
  project: Project;
  file: SourceFile;
}

export interface WorkspaceListener {
  /** One file's text has changed. `before` is what it was. */
  fileChanged(opened: Opened, before: SourceFile | undefined): void;
  /** Any file may have come, gone or changed. */
  rescanned(): void;
  failed(error: Error): void;
}

const SHAPING_FILES = [PROJECT_FILE, ".gitignore", ".env"];

/** The projects under the open folders and around the open files, kept in step with the disk and the editor. */
export class Workspace {
  projects = new Map<string, Project>();
  private folders: string[] = [];
  /** The editor's text, which wins over the disk's. */
  private readonly held = new Map<string, string>();
  private readonly owners = new Map<string, Project>();
  private readonly secretNames = new Map<string, Set<string>>();
  private readonly environment: Environment;
  private readonly listener: WorkspaceListener;
  /** All that reads the disk takes its turn here. */
  private queue: Promise<void> = Promise.resolve();
  private isRescanQueued = false;

  constructor(environment: Environment, listener: WorkspaceListener) {
    this.environment = environment;
    this.listener = listener;
  }

  /** Waits for the reading under way, so that no answer rests on half a project. */
  async settled(): Promise<void> {
    for (let awaited: Promise<void> | undefined; awaited !== this.queue; ) await (awaited = this.queue);
  }

  isHeld(path: string): boolean {
    return this.held.has(path);
  }

  find(path: string): Opened | undefined {
    const project = this.owners.get(path) ?? [...this.projects.values()].find(({ files }) => files.has(path));
    const file = project?.files.get(path);
    return project && file && { project, file };
  }

  /** Every file that may be ours, each once. */
  *files(): Generator<Opened> {
    for (const project of this.projects.values()) {
      for (const file of project.files.values()) {
        if (file.isCandidate && this.find(file.path)?.project === project) yield { project, file };
      }
    }
  }

  /** Parses them one by one, so that other requests are answered meanwhile. */
  async parsedFiles(keep: (file: SourceFile) => boolean): Promise<Opened[]> {
    await this.settled();
    const parsed: Opened[] = [];
    for (const opened of [...this.files()].filter(({ file }) => keep(file))) {
      if (opened.file.documents.length > 0) parsed.push(opened);
      await yieldToRequests();
    }
    return parsed;
  }

  setFolders(change: (folders: string[]) => string[]): void {
    this.folders = change(this.folders);
    this.rescan();
  }

  setSecretNames(root: string, names: string[]): void {
    this.secretNames.set(root, new Set(names));
    this.rescan();
  }

  hold(path: string, text: string): void {
    const isNew = !this.held.has(path);
    // Other YAML outside the open folders is no reason to scan the folder that it is in.
    if (isNew && !this.isInFolders(path) && !new SourceFile(path, text).isCandidate) return;
    this.held.set(path, text);
    const project = this.owners.get(path);
    if (project) this.update(project, path, () => project.set(path, text));
    else if (isNew) this.inTurn(() => this.adopt(path, this.projects));
  }

  release(path: string): void {
    if (!this.held.delete(path)) return;
    const project = this.owners.get(path);
    this.owners.delete(path);
    if (project?.isListed(path) && this.isInFolders(path)) this.reload(project, path);
    else this.rescan();
  }

  changedOnDisk(path: string, change: "created" | "changed" | "deleted"): void {
    if (
      /[/\\](?:node_modules|\.git|\.agentgraph)(?:[/\\]|$)/.test(path.slice(this.folderOf(path)?.length ?? 0))
    )
      return;
    const project = this.find(path)?.project;
    const name = basename(path);
    if (SHAPING_FILES.includes(name) || refOfFile(name) || (isYamlPath(path) && change !== "changed"))
      this.rescan();
    else if (project) this.reload(project, path);
    else if (change !== "changed" && this.mayConcern(path, change)) this.rescan();
  }

  /** A folder that comes or goes is reported alone, without the files in it. A build's output is of no concern. */
  private mayConcern(path: string, change: "created" | "deleted"): boolean {
    return [...this.projects.values()].some((project) => {
      const { allPaths = new Set<string>(), folders } = project;
      return change === "created"
        ? folders.has(dirname(path))
        : folders.has(path) || allPaths.has(project.relative(path)) || project.nested.includes(path);
    });
  }

  rescan(): void {
    if (this.isRescanQueued) return;
    this.isRescanQueued = true;
    this.inTurn(async () => {
      this.isRescanQueued = false;
      const found = new Map<string, Project>();
      for (const folder of this.folders) await this.scan(await projectRootOf(fs, folder, folder), found);
      for (const path of this.held.keys()) await this.adopt(path, found);
      this.projects = found;
      this.listener.rescanned();
    });
  }

  private inTurn(work: () => Promise<void>): void {
    this.queue = this.queue.then(work).catch((error: unknown) => this.listener.failed(error as Error));
  }

  private folderOf(path: string): string | undefined {
    return this.folders
      .filter((folder) => isInside(folder, path))
      .sort((one, other) => other.length - one.length)[0];
  }

  private isInFolders(path: string): boolean {
    return this.folderOf(path) !== undefined;
  }

  private update(
    project: Project,
    path: string,
    change: () => SourceFile | undefined,
    before = project.files.get(path),
  ): void {
    const file = change();
    if (!file || file === before) return;
    this.listener.fileChanged({ project, file }, before);
    if (project.published?.lacksAnyIn(file.text)) this.rescan();
  }

  private reload(project: Project, path: string): void {
    this.inTurn(async () => {
      const before = project.files.get(path);
      await loadFile(fs, project, path, (other) => this.owners.get(other) === project);
      if (project.files.has(path)) this.update(project, path, () => project.files.get(path), before);
      else this.rescan();
    });
  }

  private async scan(root: string, found: Map<string, Project>): Promise<Project> {
    const known = found.get(root);
    if (known) return known;
    const project = this.projects.get(root) ?? new Project(root, this.environment);
    project.secretNames = this.secretNames.get(root) ?? new Set();
    found.set(root, project);
    // A project too large to list still serves the files that are open.
    await scanProject(fs, project, (path) => this.owners.get(path) === project).catch((error: unknown) =>
      this.listener.failed(error as Error),
    );
    for (const nested of project.nested) if (this.isInFolders(nested)) await this.scan(nested, found);
    return project;
  }

  /** Puts an open file's text into the project that it belongs to. */
  private async adopt(path: string, found: Map<string, Project>): Promise<void> {
    const project = await this.scan(await projectRootOf(fs, dirname(path), this.folderOf(path)), found);
    const text = this.held.get(path);
    if (text === undefined) return;
    const former = this.owners.get(path);
    if (former !== project) former?.delete(path);
    this.owners.set(path, project);
    const before = project.files.get(path);
    this.listener.fileChanged({ project, file: project.set(path, text) }, before);
  }
}
