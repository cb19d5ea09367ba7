import { join, relative, sep } from "node:path";
import { PROJECT_FILE, type ProjectSpec } from "../documents/project.ts";
import type { DocumentKind } from "../documents/registry.ts";
import { own } from "../json.ts";
import { derived } from "../remembered.ts";
import { shortlister } from "../suggest.ts";
import type { Published } from "../versions/published.ts";
import type { Document, DocumentFile } from "./document.ts";
import type { Snapshot } from "./snapshot.ts";
import { type FileFault, SourceFile } from "./source-file.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

const namesLike = derived((index: Map<string, Document[]>) => shortlister([...index.keys()]));

const byName = derived((file: DocumentFile) =>
  Map.groupBy(file.documents, ({ kind, name }) => `${kind} ${name}`),
);

/** A file's documents of one kind and name. */
export function namedIn(file: DocumentFile, kind: DocumentKind | undefined, name: string): Document[] {
  return byName(file).get(`${kind} ${name}`) ?? [];
}

/** The YAML files under one root, and the names that they define. */
export class Project {
  readonly root: string;
  readonly files = new Map<string, SourceFile>();
  /** The roots of the projects inside this one's folder, whose files are not its own. */
  nested: string[] = [];
  /** The paths, from the root, of all its files of any type. Absent until it has been scanned. */
  allPaths: Set<string> | undefined;
  /** The folders that the last scan read. */
  folders = new Set<string>();
  /** An editor's unsaved text of files that are not YAML, such as prompts. */
  readonly drafts = new Map<string, string>();
  /** Absent until it has been scanned. */
  published: Published | undefined;
  /** A published version that its tests are checked against and run on, in place of the draft. */
  underTest: { document: Document; snapshot: Snapshot } | undefined;
  dotEnv: Environment = {};
  dotEnvFault: string | undefined;
  /** What the editor's secret storage holds for this project. */
  secretNames = new Set<string>();
  /** Replaced whenever a document may have changed, so that what is `derived` from it lasts just as long. */
  revision = {};
  /** What the last scan found. A file outside this list can be checked and run, but defines nothing for others. */
  private listed: Set<string> | undefined;
  private readonly environment: Environment;
  private readonly indexes = new Map<DocumentKind, Map<string, Document[]>>();

  constructor(root: string, environment: Environment) {
    this.root = root;
    this.environment = environment;
  }

  set(path: string, text: string, fault?: FileFault): SourceFile {
    const earlier = this.files.get(path);
    if (earlier && !earlier.fault && !fault && earlier.text === text) return earlier;
    const file = new SourceFile(path, text, earlier, fault);
    this.delete(path);
    this.files.set(path, file);
    for (const kind of file.mayHold) this.indexes.delete(kind);
    return file;
  }

  setListed(paths: string[]): void {
    this.listed = new Set(paths);
    this.indexes.clear();
    this.revision = {};
  }

  isListed(path: string): boolean {
    return this.listed?.has(path) ?? true;
  }

  delete(path: string): void {
    for (const kind of this.files.get(path)?.mayHold ?? []) this.indexes.delete(kind);
    this.files.delete(path);
    this.revision = {};
  }

  /** With forward slashes on every system, since it is stored and shown. */
  relative(path: string): string {
    return relative(this.root, path).replaceAll(sep, "/");
  }

  get settingsDocument(): Document | undefined {
    return this.files.get(join(this.root, PROJECT_FILE))?.documents.find(({ kind }) => kind === "Project");
  }

  get settings(): ProjectSpec {
    const document = this.settingsDocument;
    return (document?.enabled && (document.validSpec as ProjectSpec | undefined)) || {};
  }

  /** An empty value counts as unset, as it does for `:-` in a shell. */
  variable(name: string): string | undefined {
    return own(this.environment, name) || own(this.dotEnv, name) || undefined;
  }

  hasVariable(name: string): boolean {
    return this.variable(name) !== undefined || this.secretNames.has(name);
  }

  /** What to tell someone who needs a variable that has no value. */
  howToSet(name: string): string {
    if (this.dotEnvFault)
      return `${name} is not set, and the project's .env is of no use. ${this.dotEnvFault}`;
    return `${name} is not set. Set it in the environment, in the project's .env file, or with "Agent Graph: Set Secret".`;
  }

  documentsOf(kind: DocumentKind): Document[] {
    return [...this.indexOf(kind).values()].flat();
  }

  namesOf(kind: DocumentKind): string[] {
    return [...this.indexOf(kind).keys()].filter((name) => name !== "");
  }

  /** Those among which to look for the one that `name` is a slip for. */
  namesLike(kind: DocumentKind, name: string): string[] {
    return namesLike(this.indexOf(kind))(name);
  }

  /** The same file comes first, then the project. A disabled document counts only if no other has its name. */
  find(kind: DocumentKind, name: string, from: DocumentFile): Document[] {
    const near = namedIn(from, kind, name);
    const found = near.some(({ enabled }) => enabled) ? near : (this.indexOf(kind).get(name) ?? near);
    const enabled = found.filter((document) => document.enabled);
    return enabled.length > 0 ? enabled : found.slice(0, 1);
  }

  /** The workflow that a `Tests` document is for. */
  testedBy(tests: Document): Document | undefined {
    if (this.underTest) return this.underTest.document;
    const name = tests.spec?.workflow;
    const found = typeof name === "string" ? this.find("Workflow", name, tests.file) : [];
    return found.length === 1 ? found[0] : undefined;
  }

  private indexOf(kind: DocumentKind): Map<string, Document[]> {
    let index = this.indexes.get(kind);
    if (!index) {
      const documents = [...this.files.values()]
        .filter((file) => file.mayHold.has(kind) && this.isListed(file.path))
        .sort((one, other) => (one.path < other.path ? -1 : 1))
        .flatMap((file) => file.documents.filter((document) => document.kind === kind));
      index = Map.groupBy(documents, ({ name }) => name);
      this.indexes.set(kind, index);
    }
    return index;
  }
}
