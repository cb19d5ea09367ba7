import { CompletionItemKind } from "vscode-languageserver";
import { mockableSignals } from "../../../language/checks/tests.ts";
import { PROVIDERS } from "../../../language/documents/agent-model.ts";
import { DOCUMENT_KINDS, DOCUMENT_SCHEMAS } from "../../../language/documents/registry.ts";
import { type NameTypes, nameTypesOf } from "../../../language/graph/name-types.ts";
import { stepsById, stepsOf, withHolders } from "../../../language/graph/workflow.ts";
import { isObject, toText, valueAt } from "../../../language/json.ts";
import { type Document, isResourceKind } from "../../../language/project/document.ts";
import type { ResourceKind } from "../../../language/schema/roles.ts";
import type { Project } from "../../../language/project/project.ts";
import { describeType, fieldsOf, typeAt, type ValueType } from "../../../language/schema/types.ts";
import { choicesOf, roleIn } from "../../../language/schema/walk.ts";
import { END } from "../../../language/steps/definition.ts";
import { definitionOf, STEP_KINDS } from "../../../language/steps/registry.ts";
import { formatRef } from "../../../language/versions/reference.ts";
import type { Path } from "../../../language/yaml/tree.ts";
import { isStepPath, schemaAtPath, stepAt, stepPathIn, typesFor } from "../../cursor.ts";
import { MOCK_HELP, plain, resourceHelp, SIGNAL_HELP, stepHelp } from "../help.ts";
import { fitsReference } from "./connections.ts";
import { mcpToolOffers } from "./mcp-tools.ts";
import { narrowed, type Offer } from "./offer.ts";
import { MARK, type Probe } from "./probe.ts";
import type { Node } from "../../../language/graph/graph.ts";
import { toolNamesOf } from "../../../language/graph/tools.ts";
import { calledWorkflow } from "../../../language/project/calls.ts";
import { pathFault } from "../../../language/project/files.ts";
import { isYamlPath } from "../../../language/project/source-file.ts";
import type { Role } from "../../../language/schema/roles.ts";

export interface Situation {
  probe: Probe;
  project: Project;
  /** The cursor's line up to the cursor, and the part of it that a choice replaces. */
  lineHead: string;
  typed: string;
}

/** Those of the workflow that the cursor's document is, or tests. */
export function typesOf({ probe, project }: Situation): NameTypes | undefined {
  return typesFor(probe.document, project);
}

export function typedFields(type: ValueType): Offer[] {
  return Object.entries(fieldsOf(type)).map(([label, field]) => ({
    label,
    kind: CompletionItemKind.Field,
    detail: describeType(field),
    help: field.description && plain(field.description),
  }));
}

/** The steps that follow the cursor's come first, since routes mostly lead on. */
export function stepOffers(situation: Situation, role?: Role): Offer[] {
  const types = typesOf(situation);
  if (!types) return [];
  const { document, located } = situation.probe;
  const here = stepAt(document, located.path);
  const byId = stepsById(types.workflow);
  const around = here && withHolders(here).slice(0, role === "tool-reference" ? undefined : 1);
  const nodes = around
    ? around.flatMap(({ list, index }) => [...list.nodes.slice(index + 1), ...list.nodes.slice(0, index + 1)])
    : document.kind === "Tests"
      ? stepsOf(types.workflow)
      : types.workflow.nodes;
  const fits = (node: Node): boolean =>
    role !== "tool-reference" || (!around?.includes(node) && !node.step.typed?.definition.notATool);
  return narrowed(
    nodes.filter((node) => byId.get(node.id) === node && fits(node)),
    situation.typed,
    ({ id }) => id,
  ).map((node) => stepOffer(node, types));
}

export function stepOffer(node: Node, types: NameTypes): Offer {
  return {
    label: node.id,
    kind: CompletionItemKind.Function,
    detail: node.step.kind,
    help: stepHelp(node, types),
  };
}

/** The step that the mock at `path` stands in for. */
function mockedAt(situation: Situation, path: Path): Node | undefined {
  const at = path[1] === "cases_from" ? 2 : 3;
  const types =
    situation.probe.document.kind === "Tests" && path[at] === "mocks" ? typesOf(situation) : undefined;
  return types && stepsById(types.workflow).get(String(path[at + 1]));
}

function toolNameOffers(situation: Situation, path: Path): Offer[] {
  const mocked = mockedAt(situation, path);
  const workflow = situation.probe.document.workflow ?? typesOf(situation)?.workflow;
  const { names } = toolNamesOf(mocked ? [mocked] : workflow ? stepsOf(workflow) : []);
  return names.map((label) => ({ label, kind: CompletionItemKind.Method }));
}

export function namableFiles(project: Project): string[] {
  return [...(project.allPaths ?? [])].filter((path) => !isYamlPath(path) && !pathFault(path)).sort();
}

/** For a choice that is more than a word, and so replaces the whole value up to the cursor. */
function wholeValue({ probe: { before }, lineHead }: Situation): string | undefined {
  return lineHead.endsWith(before) ? before : undefined;
}

function fileOffers(situation: Situation): Offer[] {
  const replaces = wholeValue(situation);
  return narrowed(namableFiles(situation.project), situation.probe.before, (path) => path).map((label) => ({
    label,
    kind: CompletionItemKind.File,
    replaces,
  }));
}

/** The fields that a schema elsewhere in the file gives to the mapping or list at `path`. */
export function fieldOffers(situation: Situation, path: Path): Offer[] {
  const { document } = situation.probe;
  const namesIn = (schemaPath: Path): Offer[] => {
    const properties = valueAt(document.value, [...schemaPath, "properties"]);
    return Object.keys(isObject(properties) ? properties : {}).map((label) => ({
      label,
      kind: CompletionItemKind.Field,
    }));
  };
  const last = path.at(-1);
  if (last === "required") return namesIn(path.slice(0, -1));
  if ((last === "map" || last === "signal_from") && path.at(-2) === "output")
    return namesIn([...path.slice(0, -1), "schema"]);
  if (path.at(-1) === "input" && path.at(-2) === "subflow") {
    const callee = calledWorkflow(
      toText(valueAt(document.value, [...path.slice(0, -1), "workflow"])),
      document,
      situation.project,
    );
    return typedFields(callee && nameTypesOf(callee).input);
  }
  const types = document.kind === "Tests" && path[1] === "cases" ? typesOf(situation) : undefined;
  if (!types) return [];
  if (path[3] === "input") return typedFields(typeAt(types.input, path.slice(4)));
  const [mocked, result] = [mockedAt(situation, path), path.indexOf("result", 5)];
  return mocked && result !== -1 ? typedFields(typeAt(types.ofResult(mocked), path.slice(result + 1))) : [];
}

/** The documents that the reference at `path` could name. */
export function namableResources(
  kind: ResourceKind,
  from: Document,
  project: Project,
  path: Path,
): Document[] {
  const near = from.file.documents.filter((document) => document.kind === kind);
  const byName = new Map(
    [...project.documentsOf(kind), ...near]
      .filter(({ name, enabled }) => enabled && name !== "")
      .filter((document) => fitsReference(document, path))
      .map((document) => [document.name, document]),
  );
  return [...byName.values()];
}

function resourceOffers(kind: ResourceKind, situation: Situation): Offer[] {
  const { probe, project, typed } = situation;
  const all = namableResources(kind, probe.document, project, probe.located.path);
  const offers = narrowed(all, typed, ({ name }) => name).map(
    (document): Offer => ({
      label: document.name,
      kind: CompletionItemKind.Reference,
      detail: project.relative(document.file.path),
      help: resourceHelp(document, project),
    }),
  );
  if (kind === "Workflow" && probe.document.kind === "Workflow") {
    const versions = (project.published?.refs ?? []).toReversed().map(formatRef);
    for (const label of narrowed(versions, probe.before, String))
      offers.push({ label, kind: CompletionItemKind.Constant, detail: "published version" });
  }
  if (kind !== "AgentModel") return offers;
  return [
    ...offers,
    ...(all.some(({ name }) => name === "default")
      ? []
      : [{ label: "default", kind: CompletionItemKind.Reference, detail: "mock model", help: MOCK_HELP }]),
    ...PROVIDERS.filter((provider) => provider !== "mock").map((provider) => ({
      label: `${provider}/`,
      kind: CompletionItemKind.Module,
      detail: "provider/name",
    })),
  ];
}

function variableOffers({ probe, project }: Situation): Offer[] {
  if (!/\$\{\w*$/.test(probe.before)) return [];
  return [...new Set([...Object.keys(project.dotEnv), ...project.secretNames])].map((label) => ({
    label,
    kind: CompletionItemKind.Constant,
  }));
}

function signalOffers(situation: Situation, path: Path): Offer[] {
  const { document } = situation.probe;
  const routes = valueAt(document.value, [...(stepPathIn(document, path) ?? []), "routes"]);
  const mocked = mockedAt(situation, path);
  const signals = mocked
    ? (mockableSignals(mocked) ?? [...mocked.routes.keys()])
    : Object.keys(isObject(routes) ? routes : {});
  return signals
    .filter((label) => !label.includes(MARK))
    .map((label) => ({ label, kind: CompletionItemKind.Event }));
}

/** What may stand as the value at `path`, outside any template. */
export function valueOffers(situation: Situation, path: Path): Offer[] {
  const { document } = situation.probe;
  if (path.at(-1) === "kind" && path.length === 1) {
    return DOCUMENT_KINDS.map((label) => ({
      label,
      kind: CompletionItemKind.Class,
      help: DOCUMENT_SCHEMAS[label].description,
    }));
  }
  if (path.at(-1) === "kind" && isStepPath(document, path.slice(0, -1))) {
    return STEP_KINDS.map((label) => ({
      label,
      kind: CompletionItemKind.Class,
      help: definitionOf(label).help,
    }));
  }
  const tools = mcpToolOffers(situation, path);
  if (tools.length > 0) return tools;
  const schema = schemaAtPath(document, path);
  const role = schema && roleIn(schema);
  if (role === "route-target")
    return [
      ...stepOffers(situation),
      { label: END, kind: CompletionItemKind.Keyword, help: SIGNAL_HELP.END },
    ];
  if (role === "step-reference" || role === "tool-reference") return stepOffers(situation, role);
  if (role === "tool-name") return toolNameOffers(situation, path);
  if (role === "file") return fileOffers(situation);
  if (role === "signal") return signalOffers(situation, path);
  if (role === "expandable") return variableOffers(situation);
  if (role && isResourceKind(role)) {
    const replaces = wholeValue(situation);
    // What follows "provider/" is the provider's own name for a model.
    return situation.probe.before.includes("/")
      ? []
      : resourceOffers(role, situation).map((offer) => ({ ...offer, replaces }));
  }
  const choices = (schema ? choicesOf(schema) : []).map(
    (choice): Offer => ({ label: toText(choice), kind: CompletionItemKind.EnumMember }),
  );
  const isFieldName = path.at(-1) === "signal_from" || path.at(-2) === "required";
  return isFieldName
    ? fieldOffers(situation, path.at(-1) === "signal_from" ? path : path.slice(0, -1))
    : choices;
}
