import { bypassOf } from "../graph/bypass.ts";
import { namesWrittenOn, ranName } from "../graph/data-flow.ts";
import type { Node } from "../graph/graph.ts";
import { type NameTypes, nameTypesOf } from "../graph/name-types.ts";
import { stepsById, stepsOf, type Workflow, withHolders } from "../graph/workflow.ts";
import { asList, own, valueAt } from "../json.ts";
import { BUILT_IN_NAMES, isReservedName, resultName } from "../names.ts";
import type { Finding } from "../problems.ts";
import type { PlacedRead } from "../schema/check-uses.ts";
import { fieldsOf, fieldType, typeAt } from "../schema/types.ts";
import { closest, shortlister } from "../suggest.ts";
import type { Segment } from "../templates/reads.ts";
import { checkFields, type ReadFault } from "./fields.ts";
import { noSuchStep, stepPath } from "./routes.ts";
import { argumentsAt } from "../graph/tools.ts";
import { Visibilities } from "../graph/visibility.ts";
import type { JsonSchema } from "../schema/json-schema.ts";

/** Tracing a path costs a walk of the graph, so only the first findings do it. */
const MOST_TRACED_PATHS = 50;
const SERIAL = /(?:_[a-z]|_?\d+)$/;
const FOR_FIELDS = ' For a reply with fields, give the agent an "output.schema".';

/** A read that is a whole `{{ … }}`, or begins one, can take a default where it stands. */
function guarding({ segments, text }: PlacedRead): Pick<Finding, "insertion"> {
  const at = (segments.at(-1) as Segment).end;
  const isPrinted = /\{\{-?\s*$/.test(text.slice(Math.max(0, segments[0].start - 20), segments[0].start));
  return isPrinted && /^\s*(?:\||-?\}\})/.test(text.slice(at, at + 20))
    ? { insertion: { title: 'Add "| default: nil"', at, text: " | default: nil" } }
    : {};
}

/** Whether the place itself gives the name: a tool's call, a Map's item, or a Loop's reply. */
function isGiven(name: string, node: Node, { path }: PlacedRead, calls: JsonSchema[]): boolean {
  if (name === "previous") return path[1] === "until" || path[3] === "approval";
  if (name === "args") return calls.length > 0;
  if (isReservedName(name))
    return withHolders(node).some((holder) => holder !== node && holder.step.body?.names.includes(name));
  return calls.some(({ properties }) => !properties || Object.hasOwn(properties, name));
}

function checkArgument(parameters: JsonSchema, segments: PlacedRead["segments"]): ReadFault | undefined {
  const [{ key }] = segments;
  if (key === "args") return checkFields(parameters, segments, 1);
  return isReservedName(String(key)) ? undefined : checkFields(typeAt(parameters, [key]), segments, 1);
}

function requiresAll({ step }: Node): boolean {
  return valueAt(step.value, ["join", "require"]) === "all";
}

class ReadChecker {
  private readonly workflow: Workflow;
  private readonly types: NameTypes;
  private readonly visibilities: Visibilities;
  private readonly isEveryStepValid: boolean;
  private namesLike: ((name: string) => string[]) | undefined;
  private tracedPaths = 0;

  constructor(workflow: Workflow, types: NameTypes) {
    this.workflow = workflow;
    this.types = types;
    this.isEveryStepValid = stepsOf(workflow).every(({ step }) => step.typed);
    const wanted = stepsOf(workflow).flatMap((node) => [
      ...node.step.reads.map(({ name }) => name),
      ...(requiresAll(node) ? node.incoming.map(({ from }) => ranName(from.id)) : []),
    ]);
    this.visibilities = new Visibilities(workflow, wanted);
  }

  checkRead(read: PlacedRead, node: Node): ReadFault | undefined {
    const { segments } = read;
    const [first, second] = segments;
    const name = String(first.key);
    if (name === "steps") {
      if (!second) return undefined;
      const writer = stepsById(this.workflow).get(String(second.key));
      if (!writer)
        return { code: "unknown-step", within: second, ...noSuchStep(this.workflow, String(second.key)) };
      return (
        checkFields(
          this.types.ofResult(writer),
          segments,
          2,
          writer.step.kind === "Agent" ? FOR_FIELDS : "",
        ) ?? this.checkVisible(read, second, node, [writer])
      );
    }
    const calls = argumentsAt(node, read.path);
    if (isGiven(name, node, read, calls)) {
      if (name === "item") return checkFields(this.types.ofName(name, node), segments, 1);
      return calls.map((call) => checkArgument(call, segments)).find(Boolean);
    }
    if (
      Object.hasOwn(BUILT_IN_NAMES, name) &&
      Object.hasOwn(fieldsOf(this.types.input), name) &&
      name !== "input"
    ) {
      const message = `This is the built-in "${name}". For the input field, write "input.${name}".`;
      return { code: "shadowed-input", within: first, message, replacement: `input.${name}` };
    }
    const fieldFault = checkFields(this.types.ofName(name, node), segments, 1);
    if (fieldFault) return fieldFault;
    if (name === "error") return this.checkVisible(read, first, node, []);
    if (Object.hasOwn(BUILT_IN_NAMES, name) || this.types.isInputField(name)) return undefined;
    const writers = this.types.writers.get(name)?.map((writer) => writer.node);
    return writers
      ? this.checkVisible(read, first, node, writers)
      : this.checkUnwritten(name, first, second, calls);
  }

  /** Whether a name that nothing declares can still come with the input. */
  private get takesAnyField(): boolean {
    const { input } = this.types;
    if (!input) return true;
    return (
      fieldType(input, "") !== "absent" && (input.type === undefined || asList(input.type).includes("object"))
    );
  }

  private checkUnwritten(
    name: string,
    within: Segment,
    field: Segment | undefined,
    calls: JsonSchema[],
  ): ReadFault | undefined {
    if (isReservedName(name)) {
      const message = `"${name}" is a built-in name that has no value here. For an input field, write "input.${name}".`;
      return { code: "unknown-name", within, message, replacement: `input.${name}` };
    }
    this.namesLike ??= shortlister([
      ...this.types.writers.keys(),
      ...Object.keys(fieldsOf(this.types.input)),
    ]);
    const known = [
      ...Object.keys(BUILT_IN_NAMES),
      ...this.namesLike(name),
      ...calls.flatMap((call) => Object.keys(fieldsOf(call))),
    ];
    const replacement = stepsById(this.workflow).has(name) ? resultName(name) : closest(name, known);
    const suggestion = replacement === undefined ? "" : ` Did you mean "${replacement}"?`;
    if (!this.takesAnyField) {
      // A step that does not fit its schema may be meant to write it.
      if (replacement === undefined && !this.isEveryStepValid) return undefined;
      return {
        code: "unknown-name",
        within,
        replacement,
        message: `"${name}" is not in "spec.input", and no step writes it.${suggestion}`,
      };
    }
    if (replacement === undefined || !this.isLikelySlip(name, replacement, field)) return undefined;
    const message = `No step writes "${name}", so it is taken for an input field.${suggestion} If it is one, declare it in "spec.input".`;
    return { code: "misspelt-name", within, message, replacement };
  }

  /** `users` and `option_b` are fair names for input fields, however near to `user` and `option_a`. */
  private isLikelySlip(name: string, meant: string, field: Segment | undefined): boolean {
    const key = String(field?.key);
    if (meant === "steps") return field !== undefined && this.workflow.byId.has(key);
    const type = own(BUILT_IN_NAMES, meant)?.type;
    if (type?.properties) return Object.hasOwn(type.properties, key);
    return name.replace(SERIAL, "") !== meant.replace(SERIAL, "");
  }

  private checkVisible(
    read: PlacedRead,
    within: Segment,
    node: Node,
    writers: Node[],
  ): ReadFault | undefined {
    const { name } = read;
    const visibility = this.visibilities.at(name, node);
    if (visibility === undefined || visibility === "always") return undefined;
    const guard = 'Guard it with "| default:" or "{% if %}".';
    if (visibility === "sometimes") {
      const when = read.guarded ? undefined : this.whenUnset(name, node);
      if (when === undefined) return undefined;
      const message = `"${name}" ${when}. ${guard}`;
      return { code: "maybe-unset", within, message, ...guarding(read) };
    }
    const [writer] = writers;
    if (!writer)
      return {
        code: "name-not-visible",
        within,
        message: '"error" is set by a failure route, and none leads here.',
      };
    const outsider = this.whyOutOfSight(name, node, writers);
    if (outsider) return { code: "name-not-visible", within, message: outsider };
    const { plan } = node.list;
    this.tracedPaths += writers.length;
    const isTraced = this.tracedPaths <= MOST_TRACED_PATHS;
    const precedes = (earlier: Node, later: Node): boolean =>
      plan.has(earlier) && plan.has(later) && plan.precedes(earlier, later);
    const isLater = (other: Node): boolean =>
      other === node || (isTraced ? precedes(node, other) : plan.positionOf(other) > plan.positionOf(node));
    if (writers.every(isLater)) {
      const message = `"${name}" is written by "${writer.id}", which has not finished when this is read.`;
      if (!this.takesAnyField || name.startsWith("steps."))
        return { code: "name-not-visible", within, message };
      return {
        code: "maybe-unset",
        within,
        message: `${message} If it is an input field, declare it in "spec.input".`,
      };
    }
    const other = writers.find((candidate) => !isLater(candidate)) ?? writer;
    const message =
      isTraced && precedes(other, node)
        ? `"${name}" is not set here: "${other.id}" leads here only when it gives no result.`
        : `"${name}" is written by "${other.id}", on another branch. A step sees only what was written on the way to it.`;
    return { code: "name-not-visible", within, message };
  }

  private whyOutOfSight(name: string, node: Node, writers: Node[]): string | undefined {
    const [writer] = writers;
    if (!writer || writers.some(({ list, isAside }) => list === node.list && !isAside && !node.isAside))
      return undefined;
    const { id, callers, list } = writer;
    if (callers.length > 0 && !callers.some(({ use }) => use.writesContext)) {
      return `"${id}" is a tool, and only its agent sees "${name}". To share it, set "writes_context: true" on the agent's entry for it.`;
    }
    const isInside = list.holder && !withHolders(node).some((around) => around.list === list);
    return isInside
      ? `"${name}" is set only inside "${list.holder?.id}". Read that step's result instead.`
      : `"${name}" is not written on the way to this step.`;
  }

  private whenUnset(name: string, node: Node): string | undefined {
    const { plan, nodes } = node.list;
    const vague = "is set on only some of the paths to this step";
    if (this.tracedPaths++ >= MOST_TRACED_PATHS) return vague;
    if (
      name.startsWith("steps.")
        ? stepsById(this.workflow).get(name.slice("steps.".length))?.isAside
        : this.types.writers.get(name)?.every((writer) => writer.node.isAside)
    ) {
      return "is set only if the model calls that tool";
    }
    if (node.isAside || node.list.holder) return vague;
    const lacking = this.visibilities.flowAround(node)?.planLacking(name, node);
    if (lacking !== plan) return lacking && 'may not be set yet when a failure starts "on_error"';
    const writers = nodes.filter((writer) =>
      [...writer.routes.values()].some((route) => namesWrittenOn(route).includes(name)),
    );
    const isAhead = (writer: Node): boolean => plan.positionOf(writer) >= plan.positionOf(node);
    if (writers.every(isAhead)) return "is not set in the loop's first round";
    const stops = bypassOf(plan, name, writers, node)?.map(({ from, signal }) =>
      signal === "default" && from.routes.size === 1 ? from.id : `${from.id} (${signal})`,
    );
    if (!stops) return vague;
    if (stops.length > 6) stops.splice(3, stops.length - 5, "…");
    return `is not set on the path ${[...stops, node.id].join(" → ")}`;
  }

  checkJoin(node: Node): Finding[] {
    const isBack = (from: Node): boolean => node.list.plan.leadsBack(from, node);
    const mayBeAbsent = ({ id }: Node): boolean =>
      this.visibilities.flowAround(node)?.planLacking(ranName(id), node) !== undefined;
    const doubtful = node.incoming.find(({ from }) => !isBack(from) && mayBeAbsent(from));
    if (!doubtful) return [];
    const message = `This Join fails whenever "${doubtful.from.id}" does not arrive, and the routes allow that. Use "require: any".`;
    return [{ code: "starving-join", path: stepPath(node, "join", "require"), message, replacement: "any" }];
  }
}

export function checkReads(workflow: Workflow, types = nameTypesOf(workflow)): Finding[] {
  const checker = new ReadChecker(workflow, types);
  const findings: Finding[] = [];
  for (const node of stepsOf(workflow)) {
    for (const read of node.step.reads) {
      const fault = checker.checkRead(read, node);
      if (fault) findings.push({ ...fault, path: stepPath(node, ...read.path) });
    }
    if (requiresAll(node)) findings.push(...checker.checkJoin(node));
  }
  return findings;
}
