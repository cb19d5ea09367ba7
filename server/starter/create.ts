/** Adds agents to a folder, for the editor and the command line alike. No file is ever written over. */
import * as fs from "node:fs/promises";
import { dirname, join } from "node:path";
import { PROJECT_FILE } from "../../language/documents/project.ts";
import { UserError } from "../../language/problems.ts";
import { loadProject, projectRootOf } from "../../language/project/load.ts";
import type { Project } from "../../language/project/project.ts";
import { agentFile } from "../../language/starter/agent-name.ts";
import { type AgentPlan, agentYaml } from "../../language/starter/new-agent.ts";
import { takenNames } from "../../language/starter/offers.ts";
import { type Template, templatesOf } from "../../language/starter/templates.ts";
import { didYouMean, freeName, quoteAll } from "../../language/suggest.ts";
import type { Created } from "../../protocol/starter.ts";

export type NewFile = [path: string, content: string | Uint8Array];

export async function projectAround(folder: string): Promise<Project> {
  return loadProject(fs, await projectRootOf(fs, folder, folder), process.env);
}

export async function listTemplates(examples: string): Promise<Template[]> {
  return templatesOf(await loadProject(fs, examples, {}));
}

/** False if something has the name already. */
export async function writeNew([path, content]: NewFile): Promise<boolean> {
  const refuse = (error: Error): never => {
    throw new UserError(`${path} cannot be written. ${error.message}`);
  };
  await fs.mkdir(dirname(path), { recursive: true }).catch(refuse);
  return fs.writeFile(path, content, { flag: "wx" }).then(
    () => true,
    (error: NodeJS.ErrnoException) => (error.code === "EEXIST" ? false : refuse(error)),
  );
}

/** The first file must be new. Of the others, one that exists is left as it is. */
async function writeAll(workflow: string, first: NewFile, others: NewFile[]): Promise<Created> {
  const [file] = first;
  if (!(await writeNew(first))) throw new UserError(`${file} already exists. Nothing was written.`);
  const created: Created = { file, workflow, written: [file], kept: [] };
  for (const other of others) ((await writeNew(other)) ? created.written : created.kept).push(other[0]);
  return created;
}

/** What makes a folder a project. Its keys will be in `.env`, which must stay out of git. */
async function projectFiles({ root, files }: Project, examples: string): Promise<NewFile[]> {
  if (files.has(join(root, PROJECT_FILE))) return [];
  const marker = await fs.readFile(join(examples, PROJECT_FILE), "utf8");
  return [
    [join(root, PROJECT_FILE), marker.replace(/^metadata:\r?\n(?: .*\r?\n)+/m, "")],
    [join(root, ".gitignore"), ".env\n"],
  ];
}

export async function createAgent(plan: AgentPlan, folder: string, examples: string): Promise<Created> {
  const { name } = plan;
  const project = await projectAround(folder);
  if (takenNames(project).includes(name))
    throw new UserError(`The project already has an agent named "${name}". Nothing was written.`);
  const knowledge = freeName(`${name}-documents`, new Set(project.namesOf("Knowledge")));
  const file: NewFile = [join(folder, agentFile(name)), agentYaml(plan, knowledge)];
  return writeAll(name, file, await projectFiles(project, examples));
}

/** A second document of one name would break the project's files that use the first. */
function refuseSameNames({ agentFiles }: Template, source: Project, project: Project, folder: string): void {
  for (const path of agentFiles) {
    for (const { kind, name } of source.files.get(join(source.root, path))?.documents ?? []) {
      const other = (kind ? project.documentsOf(kind) : []).find(
        (document) => document.name === name && document.file.path !== join(folder, path),
      );
      if (other)
        throw new UserError(
          `${other.file.path} already has the ${kind} "${name}", as the template does. Nothing was written.`,
        );
    }
  }
}

/** The files that a workflow names go to the project's folder, where its paths start. */
export async function createFromTemplate(name: string, folder: string, examples: string): Promise<Created> {
  const source = await loadProject(fs, examples, {});
  const templates = templatesOf(source);
  const template = templates.find((candidate) => candidate.name === name);
  if (!template) {
    const names = templates.map((known) => known.name);
    const all = `There are ${quoteAll(names, names.length)}.`;
    throw new UserError(didYouMean(`No template is named "${name}".`, name, names, all).message);
  }
  const project = await projectAround(folder);
  refuseSameNames(template, source, project, folder);

  const copies = (paths: string[], to: string): Promise<NewFile[]> =>
    Promise.all(
      paths.map(async (path): Promise<NewFile> => [join(to, path), await fs.readFile(join(examples, path))]),
    );
  const [first, ...others] = [
    ...(await copies(template.agentFiles, folder)),
    ...(await copies(template.otherFiles, project.root)),
    ...(await projectFiles(project, examples)),
  ];
  return writeAll(template.workflow, first as NewFile, others);
}
