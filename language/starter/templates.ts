/** The examples as templates: each file that holds a workflow, with all that it needs. */
import { isObject, type Json } from "../json.ts";
import type { Document, DocumentFile } from "../project/document.ts";
import { normalPath } from "../project/files.ts";
import type { Project } from "../project/project.ts";

export interface Template {
  /** Its file's name, without the extension. */
  name: string;
  /** Its first workflow. */
  workflow: string;
  description: string;
  /** Its own file first. Like the next, from the examples' folder. */
  agentFiles: string[];
  /** Prompts, documents, scripts and data. */
  otherFiles: string[];
}

/** Under any other key, a text that is also a folder's name is more likely a step or a document. */
const FOLDER_KEYS = new Set(["path", "folder", "list"]);

function pathsNamedIn(value: Json, paths: string[], key = ""): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => pathsNamedIn(item, paths, key));
  if (isObject(value))
    return Object.entries(value).flatMap(([inner, item]) => pathsNamedIn(item, paths, inner));
  if (typeof value !== "string") return [];
  const named = normalPath(value).replace(/\/$/, "");
  return paths.filter((path) => path === named || (FOLDER_KEYS.has(key) && path.startsWith(`${named}/`)));
}

/** The file, those that define what it names, and those that test it. */
function filesWith(first: DocumentFile, examples: Project): DocumentFile[] {
  const tests = examples.documentsOf("Tests").filter((suite) => examples.testedBy(suite)?.file === first);
  const files = new Set([first, ...tests.map(({ file }) => file)]);
  for (const file of files) {
    for (const { kind, name } of file.documents.flatMap(({ references }) => references))
      for (const found of examples.find(kind, name, file))
        if (!found.file.isProjectFile) files.add(found.file);
  }
  return [...files];
}

function templateOf({ file, name, description = "" }: Document, examples: Project): Template {
  const files = filesWith(file, examples);
  const agentFiles = files.map(({ path }) => examples.relative(path));
  const paths = [...(examples.allPaths ?? [])].filter((path) => !agentFiles.includes(path)).sort();
  const named = files.flatMap(({ documents }) =>
    documents.flatMap(({ value }) => pathsNamedIn(value, paths)),
  );
  return {
    name: examples.relative(file.path).replace(/(?:\.agent)?\.ya?ml$/, ""),
    workflow: name,
    description,
    agentFiles,
    otherFiles: [...new Set(named)],
  };
}

export function templatesOf(examples: Project): Template[] {
  const byFile = Map.groupBy(examples.documentsOf("Workflow"), ({ file }) => file);
  return [...byFile.values()].flatMap(([first]) => (first ? templateOf(first, examples) : []));
}
