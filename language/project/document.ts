import { DOCUMENT_SCHEMAS, type DocumentKind } from "../documents/registry.ts";
import type { Node } from "../graph/graph.ts";
import { compileWorkflow, stepsOf, type Workflow } from "../graph/workflow.ts";
import { isObject, type Json, type JsonObject, own, valueAt } from "../json.ts";
import { LIMITS } from "../limits.ts";
import type { Finding } from "../problems.ts";
import { derived } from "../remembered.ts";
import { validate } from "../schema/validate.ts";
import { type Use, usesIn } from "../schema/walk.ts";
import { definitionOf, kindOf } from "../steps/registry.ts";
import type { YamlDocument } from "../yaml/parse.ts";
import type { Position } from "../yaml/lines.ts";
import { locate, type Path } from "../yaml/tree.ts";
import { RESOURCE_KINDS, type ResourceKind, type Role } from "../schema/roles.ts";

export interface Reference {
  kind: ResourceKind;
  name: string;
  path: Path;
  /** For a default that the author left unwritten: the mapping that it would be written in. */
  unwrittenIn?: Path;
}

/** What a document needs of the file that holds it. */
export interface DocumentFile {
  readonly path: string;
  readonly text: string;
  readonly isProjectFile: boolean;
  readonly documents: Document[];
  positionAt(offset: number): Position;
}

export function isResourceKind(role: string): role is ResourceKind {
  return (RESOURCE_KINDS as readonly string[]).includes(role);
}

function countSteps(steps: Json | undefined): number {
  if (!Array.isArray(steps)) return 0;
  return steps.reduce<number>((count, step) => {
    const kind = kindOf(step);
    const body = kind && definitionOf(kind).body;
    return count + 1 + (body ? countSteps(valueAt(step, body.at)) : 0);
  }, 0);
}

const stepCountOf = derived((spec: JsonObject) => countSteps(spec.steps));

/** One document of a file. Whatever costs time is worked out when it is first asked for. */
export class Document {
  readonly file: DocumentFile;
  readonly yaml: YamlDocument;
  readonly value: Json;
  readonly kind: DocumentKind | undefined;
  /** Empty if it has none. */
  readonly name: string;
  readonly enabled: boolean;
  private knownUses: Use[] | undefined;
  private knownFindings: Finding[] | undefined;
  private knownReferences: Reference[] | undefined;

  constructor(file: DocumentFile, yaml: YamlDocument) {
    this.file = file;
    this.yaml = yaml;
    this.value = yaml.root.value;
    const kind = valueAt(this.value, ["kind"]);
    this.kind = typeof kind === "string" && own(DOCUMENT_SCHEMAS, kind) ? (kind as DocumentKind) : undefined;
    const name = valueAt(this.value, ["metadata", "name"]);
    this.name = typeof name === "string" ? name : "";
    this.enabled = valueAt(this.value, ["enabled"]) !== false;
  }

  /** False when the YAML is so broken that the values cannot be what the author means. */
  get isReadable(): boolean {
    return !this.yaml.problems.some(({ code }) => code === "yaml-syntax" || code === "too-large");
  }

  get description(): string | undefined {
    const description = valueAt(this.value, ["metadata", "description"]);
    return typeof description === "string" ? description : undefined;
  }

  get spec(): JsonObject | undefined {
    const spec = valueAt(this.value, ["spec"]);
    return isObject(spec) ? spec : undefined;
  }

  /** The `spec`, if it fits its kind's schema. A workflow's steps are checked one by one instead. */
  get validSpec(): unknown {
    return this.isReadable && !this.schemaFindings.some(({ path }) => path[0] === "spec")
      ? this.spec
      : undefined;
  }

  get schemaFindings(): Finding[] {
    this.knownFindings ??= this.kind ? validate(DOCUMENT_SCHEMAS[this.kind], this.value) : [];
    return this.knownFindings;
  }

  /** The texts with a role, outside the steps. */
  get uses(): Use[] {
    this.knownUses ??= this.kind ? usesIn(DOCUMENT_SCHEMAS[this.kind], this.value) : [];
    return this.knownUses;
  }

  get hasTooManySteps(): boolean {
    const { spec } = this;
    return spec !== undefined && stepCountOf(spec) > LIMITS.steps;
  }

  get workflow(): Workflow | undefined {
    const { spec } = this;
    return this.kind === "Workflow" && spec && !this.hasTooManySteps ? compileWorkflow(spec) : undefined;
  }

  /** Every step, inline ones too. */
  get steps(): Node[] {
    return this.workflow ? stepsOf(this.workflow) : [];
  }

  /** The texts of some roles, in the steps too. */
  usesOf(...roles: Role[]): Use[] {
    const found = this.uses.filter(({ role }) => roles.includes(role));
    for (const node of this.steps) {
      for (const use of node.step.uses)
        if (roles.includes(use.role)) found.push({ ...use, path: [...node.path, ...use.path] });
    }
    return found;
  }

  /** The other documents that this one names. A step that needs a model and names none names `default`. */
  get references(): Reference[] {
    this.knownReferences ??= [
      ...this.usesOf(...RESOURCE_KINDS)
        .filter(({ text }) => text !== "")
        .map(({ role, text, path }) => ({ kind: role as ResourceKind, name: text, path })),
      ...this.steps.flatMap(({ step, path }) =>
        step.defaultModelAt.map(
          (at): Reference => ({
            kind: "AgentModel",
            name: "default",
            path: [...path, "id"],
            unwrittenIn: [...path, ...at],
          }),
        ),
      ),
    ];
    return this.knownReferences;
  }

  /** Where a path's key, or else its value, starts. */
  positionOf(path: Path): Position {
    const located = locate(this.yaml.root, path);
    return this.file.positionAt((located.key ?? located).start);
  }
}
