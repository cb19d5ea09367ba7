import { type ModelSpec } from "../documents/agent-model.ts";
import type { ConnectionSpec } from "../documents/connection.ts";
import type { KnowledgeSpec } from "../documents/knowledge.ts";
import type { TableSpec } from "../documents/model-definition.ts";
import type { ProjectSpec } from "../documents/project.ts";
import type { JsonObject } from "../json.ts";
import { UserError } from "../problems.ts";
import { quoteAll } from "../suggest.ts";
import { checkFile, refuseErrors, refuseErrorsIn } from "./check.ts";
import type { Document } from "./document.ts";
import { Placer } from "./place.ts";
import type { Project } from "./project.ts";
import type { SourceFile } from "./source-file.ts";
import { join } from "node:path";
import type { Node } from "../graph/graph.ts";
import { compileWorkflow, stepsOf } from "../graph/workflow.ts";
import type { Published } from "../versions/published.ts";
import { formatRef, refOf, type VersionRef } from "../versions/reference.ts";
import type { Path } from "../yaml/tree.ts";
import { normalPath, readNamedFile } from "./files.ts";
import { resourcesAmong, usedBy } from "./resources.ts";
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
  description?: string;
}

/** The documents that something names, by kind and name. */
export interface NamedResources {
  models: Record<string, Resource<ModelSpec>>;
  connections: Record<string, Resource<ConnectionSpec>>;
  /** These two are absent from what is put together for a judge, or to test a connection. */
  knowledge?: Record<string, Resource<KnowledgeSpec>>;
  tables?: Record<string, Resource<TableSpec>>;
}

/** What it takes to reach models and outside systems, in a run or without one. */
export type Declared = NamedResources & Pick<Snapshot, "spec" | "settings" | "callees">;

/** All that a run needs of the project's files, with `${…}` unexpanded. It is stored with the run. */
export interface Snapshot extends NamedResources {
  name: string;
  /** Set if it was read from a published version. */
  version?: number;
  spec: JsonObject;
  file: string;
  /** The line of each step, by id. */
  stepLines: Record<string, number>;
  /** For a step that holds code, by id: the line that each line of the code is on. */
  codeLines?: Record<string, number[]>;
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

function refusal(document: Document, path: Path, message: string): UserError {
  return new UserError(`${document.file.path}:${document.positionOf(path).line + 1}: ${message}`);
}

function codeLinesOf(document: Document, nodes: Node[]): Record<string, number[]> {
  const placer = new Placer(document);
  const linesOf = (code: string, path: Path): number[] =>
    Array.from(code.matchAll(/(?<=^|\n)[ \t]*/g), ({ 0: indent, index }) => {
      const start = index + indent.length;
      return (
        document.file.positionAt(placer.textSpan({ path, within: { start, end: start } }).start).line + 1
      );
    });
  return Object.fromEntries(
    nodes.flatMap(({ id, path, step }) =>
      step.uses
        .filter(({ role }) => role === "script")
        .map((use) => [id, linesOf(use.text, [...path, ...use.path])]),
    ),
  );
}

class SnapshotTaker {
  readonly callees: Snapshot[] = [];
  private readonly project: Project;
  private readonly fs: FileSystem;
  private readonly places = new Map<Document | string, number>();

  constructor(project: Project, fs: FileSystem) {
    this.project = project;
    this.fs = fs;
  }

  async take(document: Document): Promise<Snapshot> {
    const { project } = this;
    const { workflow, name, file } = document;
    const used = usedBy(document, project);
    // A resource's own errors say more than the workflow's complaint about it.
    for (const { found, kind } of used) if (kind !== "Workflow") refuseErrorsIn(found, project);
    refuseErrorsIn(document, project);
    if (!document.enabled || !workflow)
      throw refusal(document, ["enabled"], `"${name}" has "enabled: false", so it cannot run.`);

    const workflows = new Map<string, number>();
    for (const { kind, name: callee, found } of used)
      if (kind === "Workflow")
        workflows.set(callee, await (found ? this.placeOf(found) : this.placeOfPinned(refOf(callee))));
    return {
      name,
      description: document.description,
      spec: workflow.spec,
      file: project.relative(file.path),
      stepLines: Object.fromEntries(
        stepsOf(workflow).map((node) => [node.id, document.positionOf(node.path).line + 1]),
      ),
      ...resourcesAmong(used, project),
      codeLines: codeLinesOf(document, stepsOf(workflow)),
      files: await this.filesOf(document),
      workflows: Object.fromEntries(workflows),
      callees: [],
      settings: project.settings,
    };
  }

  /** The checker has ruled out that a workflow calls itself. */
  private async placeOf(callee: Document): Promise<number> {
    const place = this.places.get(callee) ?? this.callees.push(await this.take(callee)) - 1;
    this.places.set(callee, place);
    return place;
  }

  /** A version brings its own callees, whose places move along by those that are listed already. */
  private async placeOfPinned(ref: VersionRef): Promise<number> {
    const known = this.places.get(formatRef(ref));
    if (known !== undefined) return known;
    const { snapshot } = await (this.project.published as Published).open(ref);
    const offset = this.callees.length;
    for (const one of [...snapshot.callees, snapshot]) {
      const moved = Object.entries(one.workflows).map(([name, place]) => [name, place + offset] as const);
      this.callees.push({ ...one, workflows: Object.fromEntries(moved), callees: [] });
    }
    this.places.set(formatRef(ref), this.callees.length - 1);
    return this.callees.length - 1;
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
  refuseErrorsIn(project.settingsDocument, project);
  return { ...(await taker.take(document)), callees: taker.callees };
}

/** Every step that a run of the snapshot can come to. */
export function stepsIn(snapshot: Snapshot): Node[] {
  return [snapshot, ...snapshot.callees].flatMap(({ spec }) => stepsOf(compileWorkflow(spec)));
}
