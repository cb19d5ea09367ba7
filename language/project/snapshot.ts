import { inlineModel, type ModelSpec } from "../documents/agent-model.ts";
import type { ConnectionSpec } from "../documents/connection.ts";
import type { ProjectSpec } from "../documents/project.ts";
import { type JsonObject, valueAt } from "../json.ts";
import { UserError } from "../problems.ts";
import { quoteAll } from "../suggest.ts";
import { checkDocument, checkFile, refuseErrors } from "./check.ts";
import type { Document, ResourceKind } from "./document.ts";
import type { Project } from "./project.ts";
import type { SourceFile } from "./source-file.ts";
import { join } from "node:path";
import type { Node } from "../graph/graph.ts";
import { compileWorkflow, stepsOf } from "../graph/workflow.ts";
import type { Path } from "../yaml/tree.ts";
import { normalPath, readNamedFile } from "./files.ts";
import type { FileSystem } from "./load.ts";

/** The file is relative to the project, and the line counts from 1. */
export interface Origin {
  file: string;
  line: number;
}

export interface Resource<Spec> {
  spec: Spec;
  /** Absent for a model that no document defines. */
  origin?: Origin;
}

/** All that a run needs of the project's files, with `${…}` unexpanded. It is stored with the run. */
export interface Snapshot {
  name: string;
  spec: JsonObject;
  file: string;
  /** The line of each step, by id. */
  stepLines: Record<string, number>;
  models: Record<string, Resource<ModelSpec>>;
  connections: Record<string, Resource<ConnectionSpec>>;
  /** The text of the files that it names, by the path as written. */
  files: Record<string, string>;
  /** The workflows that it names, as places in the root snapshot's `callees`. */
  workflows: Record<string, number>;
  /** In the root: every workflow that the run can call, each once. */
  callees: Snapshot[];
  description?: string;
  settings: ProjectSpec;
}

/** The file's one workflow, or the one of that name. */
export function workflowIn(file: SourceFile, project: Project, name: string | undefined): Document {
  if (file.fault) refuseErrors(file, [{ ...file.fault, start: 0, end: 0 }]);
  const all = file.documents.filter(({ kind }) => kind === "Workflow");
  const named = name === undefined ? all : all.filter((document) => document.name === name);
  const enabled = named.filter((document) => document.enabled);
  const [chosen, other] = enabled.length > 0 ? enabled : named;
  if (chosen && !other) return chosen;

  refuseErrors(file, checkFile(file, project));
  const names = quoteAll(all.map((document) => document.name));
  if (all.length === 0) throw new UserError(`${file.path} holds no document with "kind: Workflow".`);
  if (name === undefined)
    throw new UserError(`${file.path} holds the workflows ${names}. Choose one with --workflow.`);
  throw new UserError(`${file.path} holds no workflow named "${name}", only ${names}.`);
}

interface Used {
  kind: ResourceKind;
  name: string;
  found?: Document;
}

function refusal(document: Document, path: Path, message: string): UserError {
  return new UserError(`${document.file.path}:${document.positionOf(path).line + 1}: ${message}`);
}

class SnapshotTaker {
  readonly callees: Snapshot[] = [];
  private readonly project: Project;
  private readonly fs: FileSystem;
  private readonly places = new Map<Document, number>();

  constructor(project: Project, fs: FileSystem) {
    this.project = project;
    this.fs = fs;
  }

  refuseErrorsIn(document: Document | undefined): void {
    if (document) refuseErrors(document.file, checkDocument(document, this.project));
  }

  async take(document: Document): Promise<Snapshot> {
    const { project } = this;
    const { workflow, name, file } = document;
    const used = this.usedBy(document);
    // A resource's own errors say more than the workflow's complaint about it.
    for (const { found, kind } of used) if (kind !== "Workflow") this.refuseErrorsIn(found);
    this.refuseErrorsIn(document);
    if (!document.enabled || !workflow)
      throw refusal(document, ["enabled"], `"${name}" has "enabled: false", so it cannot run.`);

    const workflows = new Map<string, number>();
    for (const { kind, name: callee, found } of used)
      if (kind === "Workflow") workflows.set(callee, await this.placeOf(found as Document));
    const resources = <Spec>(
      wanted: ResourceKind,
      otherwise?: (named: string) => Spec,
    ): Record<string, Resource<Spec>> =>
      Object.fromEntries(
        used
          .filter(({ kind }) => kind === wanted)
          .map(({ name: named, found }) => [
            named,
            { spec: (found?.validSpec ?? otherwise?.(named)) as Spec, origin: found && this.originOf(found) },
          ]),
      );
    const description = valueAt(document.value, ["metadata", "description"]);
    return {
      name,
      description: typeof description === "string" ? description : undefined,
      spec: workflow.spec,
      file: project.relative(file.path),
      stepLines: Object.fromEntries(
        stepsOf(workflow).map((node) => [node.id, document.positionOf(node.path).line + 1]),
      ),
      models: resources<ModelSpec>("AgentModel", (named) => inlineModel(named) ?? { provider: "mock" }),
      connections: resources<ConnectionSpec>("Connection"),
      files: await this.filesOf(document),
      workflows: Object.fromEntries(workflows),
      callees: [],
      settings: project.settings,
    };
  }

  /** Each document that it names, and those that its resources name in turn, such as a model's fallback. */
  private usedBy(document: Document): Used[] {
    const used = new Map<string, Used>();
    const users = [document];
    for (const user of users) {
      for (const { kind, name } of user.references) {
        if (used.has(`${kind} ${name}`)) continue;
        const [found] = this.project.find(kind, name, user.file);
        used.set(`${kind} ${name}`, { kind, name, found });
        if (found && kind !== "Workflow") users.push(found);
      }
    }
    return [...used.values()];
  }

  private originOf(resource: Document): Origin {
    return { file: this.project.relative(resource.file.path), line: resource.positionOf(["spec"]).line + 1 };
  }

  /** The checker has ruled out that a workflow calls itself. */
  private async placeOf(callee: Document): Promise<number> {
    const place = this.places.get(callee) ?? this.callees.push(await this.take(callee)) - 1;
    this.places.set(callee, place);
    return place;
  }

  private async filesOf(document: Document): Promise<Record<string, string>> {
    const { root, drafts } = this.project;
    const texts = new Map<string, string>();
    for (const { text: written, path } of document.usesOf("file")) {
      const saved = await readNamedFile(this.fs, root, written).catch((error: Error) => {
        throw refusal(document, path, `"${written}" cannot be used. ${error.message}`);
      });
      // Line endings depend on the checkout, and must not change what a model is sent.
      texts.set(written, (drafts.get(join(root, normalPath(written))) ?? saved).replaceAll("\r\n", "\n"));
    }
    return Object.fromEntries(texts);
  }
}

/** Refuses a workflow that has errors, or that uses a document that has. */
export async function takeSnapshot(document: Document, project: Project, fs: FileSystem): Promise<Snapshot> {
  const taker = new SnapshotTaker(project, fs);
  taker.refuseErrorsIn(project.settingsDocument);
  return { ...(await taker.take(document)), callees: taker.callees };
}

/** Every step that a run of the snapshot can come to. */
export function stepsIn(snapshot: Snapshot): Node[] {
  return [snapshot, ...snapshot.callees].flatMap(({ spec }) => stepsOf(compileWorkflow(spec)));
}
