import { supervisorSchema } from "../../../language/documents/supervisor.ts";
import { workflowSchema } from "../../../language/documents/workflow.ts";
import { destinationsOf } from "../../../language/edits/routes.ts";
import type { Node } from "../../../language/graph/graph.ts";
import { stepsById, withHolders } from "../../../language/graph/workflow.ts";
import { isObject, own, valueAt } from "../../../language/json.ts";
import { type Document, isResourceKind } from "../../../language/project/document.ts";
import type { Project } from "../../../language/project/project.ts";
import { END } from "../../../language/steps/definition.ts";
import { definitionOf } from "../../../language/steps/registry.ts";
import { schemaOfStep } from "../../../language/steps/step.ts";
import type { Field, Inspection } from "../../../protocol/canvas.ts";
import { SUPERVISOR_ID } from "../../../protocol/outline.ts";
import { namableFiles, namableResources } from "../completion/values.ts";
import { SIGNAL_HELP } from "../help.ts";
import { fieldsOf, type OptionsFor } from "./fields.ts";
import { SUPERVISOR_PATH, supervisorHelp } from "./palette.ts";
import { signalsOf } from "./ports.ts";

const NO_ROUTES = { names: [], routes: [], targets: [], hasOpenSignals: false };
/** The canvas has its own ways to change these, which keep the rest of the file in step. */
const OWN_CONTROLS = ["id", "kind", "routes", "metadata.name", "metadata.layout"];
const isInForm = ({ path }: Field): boolean => !OWN_CONTROLS.includes(path.join("."));

function optionsIn(document: Document, project: Project, node?: Node): OptionsFor {
  const around = node ? withHolders(node) : [];
  const others = (node ? around.map(({ list }) => list) : [document.workflow])
    .flatMap((list) => list?.nodes ?? [])
    .filter((other) => !around.includes(other));
  return (role, path) => {
    if (role === "file") return namableFiles(project);
    if (role === "step-reference") return others.map(({ id }) => id);
    if (role === "tool-reference")
      return others.filter(({ step }) => !step.typed?.definition.notATool).map(({ id }) => id);
    if (!isResourceKind(role)) return undefined;
    const names = namableResources(role, document, project, [...(node?.path ?? []), ...path])
      .filter((found) => found !== document)
      .map(({ name }) => name);
    return role === "AgentModel" ? [...new Set(["default", ...names])] : names;
  };
}

/** The input, and what the steps on the way here wrote, nearest first. */
function namesAt(node: Node, { spec }: Document): string[] {
  const reached = new Set(withHolders(node));
  for (const { incoming } of reached) for (const { from } of incoming) reached.add(from);
  const holders = withHolders(node);
  const fields = valueAt(spec, ["input", "properties"]);
  return [
    ...new Set([
      "input",
      ...Object.keys(isObject(fields) ? fields : {}).map((field) => `input.${field}`),
      "previous",
      ...holders.slice(1).flatMap(({ step }) => step.body?.names ?? []),
      ...(node.incoming.some(({ type }) => type === "failure") ? ["error.message"] : []),
      ...[...reached]
        .filter((other) => !holders.includes(other))
        .flatMap(({ id, step }) => [`steps.${id}`, ...step.names.map(({ name }) => name)]),
    ]),
  ];
}

/** The fields of a group stand in its place, unless it is not there yet. */
function opened(fields: Field[], keys: string[]): Field[] {
  return fields.flatMap((field) =>
    field.control.type === "group" && field.isSet && keys.includes(String(field.path[0]))
      ? field.control.fields
      : field,
  );
}

function inspectStep(node: Node, document: Document, project: Project): Inspection {
  const { kind, value, signals, typed } = node.step;
  const definition = kind && definitionOf(kind);
  const fields = fieldsOf(schemaOfStep(value), value, [], optionsIn(document, project, node));
  const blocks = definition?.blocks ?? [];
  return {
    step: node.id,
    title: kind ?? "Step",
    icon: definition?.icon ?? "question",
    help: definition?.help ?? "",
    // Of several blocks, one stands in for another, so each must be one that can be removed.
    fields: opened(fields, blocks.length === 1 ? blocks : []).filter(isInForm),
    names: namesAt(node, document),
    routes: signalsOf(node).map((signal) => ({
      signal,
      to: node.step.routes.get(signal) ?? destinationsOf(node.routes.get(signal)),
      help: own(SIGNAL_HELP, signal),
    })),
    targets: [...node.list.nodes.filter(({ isAside }) => !isAside).map(({ id }) => id), END],
    hasOpenSignals: typed !== undefined && signals.open !== undefined && !signals.open.values,
  };
}

export function inspect(
  document: Document,
  project: Project,
  subject: string | undefined,
): Inspection | null {
  const { workflow, value } = document;
  if (!workflow || !document.isReadable) return null;
  const options = optionsIn(document, project);
  if (subject === SUPERVISOR_ID) {
    const fields = fieldsOf(supervisorSchema, valueAt(value, SUPERVISOR_PATH), SUPERVISOR_PATH, options);
    return { ...NO_ROUTES, title: "Supervisor", icon: "eye", help: supervisorHelp(), fields };
  }
  if (subject !== undefined) {
    const node = stepsById(workflow).get(subject);
    return node ? inspectStep(node, document, project) : null;
  }
  const fields = opened(fieldsOf(workflowSchema, value, [], options), ["metadata", "spec"])
    .filter((field) => field.path.length > 1 && isInForm(field))
    .map((field) => ({ ...field, isMain: field.path[1] === "description" }));
  const help = "Select a step to see its settings.";
  return { ...NO_ROUTES, title: "Workflow", icon: "type-hierarchy", help, fields };
}
