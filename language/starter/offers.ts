/** What a project has that a new agent can use. */
import { posix } from "node:path";
import picomatch from "picomatch";
import { PROVIDERS, type Provider } from "../documents/agent-model.ts";
import { DEFAULT_INCLUDE } from "../documents/knowledge.ts";
import type { DocumentKind } from "../documents/registry.ts";
import { valueAt } from "../json.ts";
import { pathFault } from "../project/files.ts";
import type { Project } from "../project/project.ts";

export interface Offer {
  name: string;
  description?: string;
}

export interface DocumentOffer extends Offer {
  /** The file that holds it. The path is absolute. */
  path: string;
}

export interface Offers {
  /** The names that a new workflow and its tests cannot have, in lower case. */
  taken: string[];
  /** Those that own something in the project. */
  teams: string[];
  providers: Provider[];
  models: Offer[];
  mcp: DocumentOffer[];
  a2a: Offer[];
  workflows: Offer[];
  knowledge: Offer[];
  /** The folders that hold documents to search, and such documents in the project's own folder. */
  sources: string[];
  /** Markdown files, those that look like skills first. */
  skills: string[];
}

export function takenNames(project: Project): string[] {
  const files = [...(project.allPaths ?? [])].flatMap(
    (path) => /^([^/]+)\.agent\.yaml$/i.exec(path)?.[1] ?? [],
  );
  return [...project.namesOf("Workflow"), ...project.namesOf("Tests"), ...files].map((name) =>
    name.toLowerCase(),
  );
}

export function offersOf(project: Project): Offers {
  const usable = (kind: DocumentKind, type?: string): DocumentOffer[] =>
    project
      .documentsOf(kind)
      .filter(
        ({ enabled, name, spec }) => enabled && name !== "" && (type === undefined || spec?.type === type),
      )
      .filter((document) => document.validSpec !== undefined)
      .map(({ name, description, file }) => ({ name, description, path: file.path }));
  const paths = [...(project.allPaths ?? [])].filter((path) => !pathFault(path)).sort();
  const isDocument = picomatch(DEFAULT_INCLUDE, { nocase: true });
  const markdown = paths.filter((path) => /\.(?:md|markdown)$/i.test(path));
  const isSkill = (path: string): boolean => /skill/i.test(path);
  const sources = paths
    .filter((path) => isDocument(path))
    .flatMap((path) => (path.includes("/") ? foldersAbove(path) : path));
  const owners = (["Workflow", "Connection", "Knowledge"] as const)
    .flatMap((kind) => project.documentsOf(kind))
    .map(({ spec }) => valueAt(spec, ["access", "owner"]))
    .filter((owner) => typeof owner === "string");
  return {
    taken: takenNames(project),
    teams: [...new Set(owners)].sort(),
    providers: PROVIDERS.filter((provider) => provider !== "mock"),
    models: usable("AgentModel"),
    mcp: usable("Connection", "mcp"),
    a2a: usable("Connection", "a2a"),
    workflows: usable("Workflow"),
    knowledge: usable("Knowledge"),
    sources: [...new Set(sources)],
    skills: [...markdown.filter(isSkill), ...markdown.filter((path) => !isSkill(path))],
  };
}

function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === "." ? [] : [...foldersAbove(folder), folder];
}
