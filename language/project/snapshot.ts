import { inlineModel, type ModelSpec } from "../documents/agent-model.ts";
import type { ConnectionSpec } from "../documents/connection.ts";
import type { ProjectSpec } from "../documents/project.ts";
import type { JsonObject } from "../json.ts";
import { UserError } from "../problems.ts";
import { quoteAll } from "../suggest.ts";
import { checkDocument, checkFile, refuseErrors } from "./check.ts";
import type { Document } from "./document.ts";
import type { Project } from "./project.ts";
import type { SourceFile } from "./source-file.ts";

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
  /** The line of each step, in file order. */
  stepLines: number[];
  models: Record<string, Resource<ModelSpec>>;
  connections: Record<string, Resource<ConnectionSpec>>;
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

/** Refuses a workflow that has errors, or that uses a document that has. */
export function takeSnapshot(document: Document, project: Project): Snapshot {
  const used = new Map<string, Document | undefined>();
  const models = new Map<string, Resource<ModelSpec>>();
  const connections = new Map<string, Resource<ConnectionSpec>>();
  for (const { kind, name } of document.references) {
    if (used.has(`${kind} ${name}`)) continue;
    const [found] = project.find(kind, name, document.file);
    used.set(`${kind} ${name}`, found);
    const origin = found && {
      file: project.relative(found.file.path),
      line: found.positionOf(["spec"]).line + 1,
    };
    const spec = found?.validSpec;
    if (kind === "Connection") connections.set(name, { spec: spec as ConnectionSpec, origin });
    else
      models.set(name, {
        spec: (spec as ModelSpec | undefined) ?? inlineModel(name) ?? { provider: "mock" },
        origin,
      });
  }
  for (const needed of [project.settingsDocument, ...used.values(), document]) {
    if (needed) refuseErrors(needed.file, checkDocument(needed, project));
  }
  const { workflow, name, file } = document;
  if (!document.enabled || !workflow) {
    throw new UserError(
      `${file.path}:${document.positionOf(["enabled"]).line + 1}: "${name}" has "enabled: false", so it cannot run.`,
    );
  }
  return {
    name,
    spec: workflow.spec,
    file: project.relative(file.path),
    stepLines: workflow.nodes.map(({ index }) => document.positionOf(["spec", "steps", index]).line + 1),
    models: Object.fromEntries(models),
    connections: Object.fromEntries(connections),
    settings: project.settings,
  };
}
