/** The things that have names, and every place where one is written. Hover, navigation and rename all rest on this. */
import type { Node } from "../../language/graph/graph.ts";
import { nameTypesOf } from "../../language/graph/name-types.ts";
import { isArgumentAt } from "../../language/graph/tools.ts";
import { stepsById } from "../../language/graph/workflow.ts";
import { asList, isObject, valueAt } from "../../language/json.ts";
import { isReservedName } from "../../language/names.ts";
import type { Span } from "../../language/problems.ts";
import { calleeNamed, calleesOf } from "../../language/project/calls.ts";
import { type Document, isResourceKind } from "../../language/project/document.ts";
import { type Place, Placer } from "../../language/project/place.ts";
import type { Project } from "../../language/project/project.ts";
import type { SourceFile } from "../../language/project/source-file.ts";
import { type PlacedRead, readsIn } from "../../language/schema/check-uses.ts";
import type { Role } from "../../language/schema/roles.ts";
import type { Use } from "../../language/schema/walk.ts";
import { END } from "../../language/steps/definition.ts";
import type { Path } from "../../language/yaml/tree.ts";
import { type Cursor, cursorAt, stepAt } from "../cursor.ts";
import type { Opened } from "../workspace.ts";

/** `owner` is the workflow of a step or a name, and the document itself for a resource. */
export interface Symbol {
  type: "step" | "name" | "resource";
  name: string;
  owner: Document;
}

export interface Occurrence {
  symbol: Symbol;
  document: Document;
  place: Place;
  declares?: boolean;
}

const FAILED_STEP = /(?<=\berror\.step *[=!]= *["'])[^"']+/g;

function mayBeField(key: string): boolean {
  return !isReservedName(key) && !/^(?:size|first|last|-?\d+)$/.test(key);
}

class Finder {
  readonly found: Occurrence[] = [];
  private readonly document: Document;
  private readonly project: Project;
  private readonly workflow: Document | undefined;

  constructor(document: Document, project: Project) {
    this.document = document;
    this.project = project;
    this.workflow = document.kind === "Tests" ? project.testedBy(document) : document;
  }

  private add(
    type: "step" | "name",
    name: string,
    place: Place,
    declares = false,
    owner = this.workflow,
  ): void {
    if (owner?.workflow)
      this.found.push({ symbol: { type, name, owner }, document: this.document, place, declares });
  }

  private namesStep(role: Role, text: string): boolean {
    if (role === "route-target") return text !== END;
    // A tool may also be a server's, or built in.
    if (role === "tool-name") {
      const { workflow } = this.workflow ?? {};
      return Boolean(workflow && stepsById(workflow).get(text)?.callers.length);
    }
    return role === "step-id" || role === "step-reference" || role === "tool-reference";
  }

  private inUses(uses: readonly Use[], prefix: Path): void {
    const { document } = this;
    for (const { role, text, path, onKey } of uses) {
      const place = { path: [...prefix, ...path], onKey };
      if (this.namesStep(role, text)) this.add("step", text, place, role === "step-id");
      else if (role === "written-name") this.add("name", text, place, true);
      else if (isResourceKind(role)) {
        const [owner] = this.project.find(role, text, document.file);
        if (owner) this.found.push({ symbol: { type: "resource", name: text, owner }, document, place });
      } else if (role === "template" || role === "condition") {
        for (const { 0: id, index } of text.includes("error.step") ? text.matchAll(FAILED_STEP) : [])
          this.add("step", id, { ...place, within: { start: index, end: index + id.length } });
      }
    }
  }

  private inRead({ segments, path }: PlacedRead, prefix: Path, node: Node | undefined): void {
    const types = this.workflow?.workflow && nameTypesOf(this.workflow.workflow);
    const keys = segments.map(({ key }) => String(key));
    const [root = ""] = keys;
    for (const [index, within] of segments.entries()) {
      const place = { path: [...prefix, ...path], within };
      const key = String(within.key);
      if (index === 0) {
        // A name that is made from a step's id, such as `triage_result`, is renamed with that step.
        const maker = types?.writers.get(key)?.find(({ at }) => at[0] === "id")?.node;
        if (maker)
          this.add("step", maker.id, {
            ...place,
            within: { start: within.start, end: within.start + maker.id.length },
          });
        // A model fills in an argument by its name, so that is not ours to change.
        else if (node && !isArgumentAt(node, path, root) && !isReservedName(root))
          this.add("name", key, place);
        continue;
      }
      const owner = types?.ofPath(keys.slice(0, index), node);
      if ((index === 1 && root === "steps") || owner?.keyedByStep) this.add("step", key, place);
      else if (
        types?.input
          ? owner === types.input && types.isInputField(key)
          : index === 1 && root === "input" && mayBeField(key)
      )
        this.add("name", key, place);
    }
  }

  inStep(node: Node): void {
    this.inUses(node.step.uses, node.path);
    for (const read of node.step.reads) this.inRead(read, node.path, node);
    const called = valueAt(node.step.value, ["subflow", "workflow"]);
    const callee = typeof called === "string" && calleeNamed(called, this.document, this.project);
    if (callee) this.inKeys("name", [...node.path, "subflow", "input"], false, callee);
  }

  private inKeys(type: "step" | "name", path: Path, declares = false, owner = this.workflow): void {
    const mapping = valueAt(this.document.value, path);
    for (const key of Object.keys(isObject(mapping) ? mapping : {})) {
      if (type === "step" || !isReservedName(key))
        this.add(type, key, { path: [...path, key], onKey: true }, declares, owner);
    }
  }

  private inCase(path: Path): void {
    this.inKeys("name", [...path, "input"]);
    const workflow = this.workflow?.workflow;
    const mocks = valueAt(this.document.value, [...path, "mocks"]);
    for (const [id, written] of Object.entries(isObject(mocks) ? mocks : {})) {
      if (!workflow || !nameTypesOf(workflow).ofPath(["steps", id], undefined)?.keyedByStep) continue;
      const visits = Array.isArray(written) ? written.map((_, visit) => [visit]) : [[]];
      for (const visit of visits) this.inKeys("step", [...path, "mocks", id, ...visit, "result"]);
    }
  }

  outsideSteps(): void {
    const { document } = this;
    const { kind, name, uses, spec } = document;
    if (kind && isResourceKind(kind)) {
      this.found.push({
        symbol: { type: "resource", name, owner: document },
        document,
        place: { path: ["metadata", "name"] },
        declares: true,
      });
    }
    this.inUses(uses, []);
    for (const read of readsIn(uses)) this.inRead(read, [], undefined);
    this.inKeys("name", ["spec", "input", "properties"], true);
    this.inKeys("name", ["spec", "input", "default"]);
    this.inKeys("name", ["spec", "trigger", "input"]);
    for (const index of asList(valueAt(spec, ["input", "examples"])).keys())
      this.inKeys("name", ["spec", "input", "examples", index]);
    for (const [index, field] of asList(valueAt(spec, ["input", "required"])).entries()) {
      if (typeof field === "string") this.add("name", field, { path: ["spec", "input", "required", index] });
    }
    for (const index of asList(spec?.cases).keys()) this.inCase(["spec", "cases", index]);
  }
}

export function spanOf({ document, place }: Occurrence, placer = new Placer(document)): Span {
  return placer.textSpan(place);
}

export function occurrenceAt(
  { document, located, isOnKey }: Cursor,
  project: Project,
  offset: number,
): Occurrence | undefined {
  const finder = new Finder(document, project);
  const node = stepAt(document, located.path);
  if (node) finder.inStep(node);
  else finder.outsideSteps();
  const placer = new Placer(document);
  const path = located.path.join("\n");
  return finder.found.find((occurrence) => {
    if (occurrence.place.path.join("\n") !== path || Boolean(occurrence.place.onKey) !== isOnKey)
      return false;
    const { start, end } = spanOf(occurrence, placer);
    return start <= offset && offset <= end;
  });
}

export function occurrenceIn({ file, project }: Opened, offset: number): Occurrence | undefined {
  const cursor = cursorAt(file, offset);
  return cursor && occurrenceAt(cursor, project, offset);
}

/** The documents that could mention the symbol. */
function documentsAround({ type, name, owner }: Symbol, project: Project): Document[] {
  const mention = type === "resource" ? name : owner.name;
  const mayMention = (file: SourceFile): boolean =>
    file === owner.file || (file.isCandidate && (mention === "default" || file.text.includes(mention)));
  return [...project.files.values()]
    .filter(mayMention)
    .flatMap((file) => file.documents)
    .filter((document) => {
      if (type === "resource" || document === owner) return true;
      if (document.kind === "Tests") return project.testedBy(document) === owner;
      // A caller names the fields of the input.
      return type === "name" && calleesOf(document, project).includes(owner);
    });
}

export function occurrencesOf(
  symbol: Symbol,
  project: Project,
): { occurrences: (Occurrence & { span: Span })[]; documents: Document[] } {
  const documents = documentsAround(symbol, project);
  const occurrences = documents.flatMap((document) => {
    const finder = new Finder(document, project);
    finder.outsideSteps();
    for (const node of document.steps) finder.inStep(node);
    const placer = new Placer(document);
    const matching = finder.found
      .filter(
        ({ symbol: other }) =>
          other.type === symbol.type && other.name === symbol.name && other.owner === symbol.owner,
      )
      .map((occurrence) => ({ ...occurrence, span: spanOf(occurrence, placer) }));
    // An alias repeats its anchor's places.
    return [...new Map(matching.map((occurrence) => [occurrence.span.start, occurrence])).values()].sort(
      (one, other) => one.span.start - other.span.start,
    );
  });
  return { occurrences, documents };
}
