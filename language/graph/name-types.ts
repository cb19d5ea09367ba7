import type { TableSpec } from "../documents/model-definition.ts";
import { isObject, type Json, own, valueAt } from "../json.ts";
import { BUILT_IN_NAMES, isReservedName } from "../names.ts";
import { derived } from "../remembered.ts";
import { dereferenced, type JsonSchema, jsonSchema } from "../schema/json-schema.ts";
import { fieldsOf, objectType, TEXT, typeAt, type ValueType } from "../schema/types.ts";
import { compileTemplate, hasTemplate } from "../templates/template.ts";
import type { Path } from "../yaml/tree.ts";
import type { Node, Route } from "./graph.ts";
import { rootOf, stepsById, stepsOf, type Workflow, withHolders } from "./workflow.ts";
import type { TypeContext } from "../steps/definition.ts";
import { argumentsAt } from "./tools.ts";

export interface Writer {
  node: Node;
  from: Path;
  at: Path;
}

/** What other documents add to a workflow's types. */
export interface Links {
  calleeOutput(name: string): ValueType;
  table(model: string): TableSpec | undefined;
}

/** Who writes each name, and what is known of each value, without any annotation by the author. */
export class NameTypes {
  readonly input: ValueType;
  readonly writers = new Map<string, Writer[]>();
  readonly workflow: Workflow;
  private readonly links: Links | undefined;
  private readonly results = new Map<Node, ValueType>();
  private readonly outputs = new Map<Workflow, ValueType>();
  private readonly arrivals = new Map<Node, ValueType>();

  /** Without `links`, nothing is known of what other workflows and tables give. */
  constructor(workflow: Workflow, links?: Links) {
    this.workflow = workflow;
    this.links = links;
    const input = jsonSchema.safeParse(workflow.spec.input, { jitless: true }).data;
    this.input = input && { ...dereferenced(input, input), $defs: input.$defs };
    for (const node of stepsOf(workflow)) {
      for (const { name, from, at } of node.step.names) {
        const writers = this.writers.get(name) ?? [];
        writers.push({ node, from, at });
        this.writers.set(name, writers);
      }
    }
    this.infer(workflow);
  }

  /** In running order, so that each type builds on finished ones. Along a route back nothing is known. */
  private infer(list: Workflow): void {
    const tools = list.nodes.filter(({ isAside }) => isAside);
    for (const node of new Set([...tools, ...list.plan.order, ...list.nodes])) {
      this.arrivals.set(node, this.arrivalType(node));
      const {
        body,
        step: { typed },
      } = node;
      if (body) this.infer(body);
      const context: TypeContext = {
        ofTemplate: (template) => this.templateType(template, node),
        branches: () => this.branchTypes(node),
        ofOutput: (name) =>
          name === undefined ? body && this.ofOutput(body) : this.links?.calleeOutput(name),
        table: (model) => this.links?.table(model),
      };
      this.results.set(node, typed?.definition.resultType(typed.data, context));
    }
  }

  /** Known only where a list of steps can end in just one way. */
  ofOutput(list: Workflow): ValueType {
    if (!this.outputs.has(list)) this.outputs.set(list, this.outputType(list));
    return this.outputs.get(list);
  }

  private outputType({ plan, sound }: Workflow): ValueType {
    const responses = plan.order.filter(
      ({ step }) => step.typed?.definition.responds && step.value.status !== "failed",
    );
    const ends = plan.order.flatMap(({ routes }) => [...routes.values()].filter((route) => route.ends));
    const [[response], [end]] = [responses, ends];
    if (!sound || responses.length + ends.length !== 1 || end?.type === "failure") return undefined;
    return response ? this.results.get(response) : end && this.passedOn(end);
  }

  private itemType(node: Node | undefined): ValueType {
    const map =
      node &&
      withHolders(node)
        .slice(1)
        .find(({ step }) => step.body?.names.includes("item"));
    const over = valueAt(map?.step.value, ["map", "over"]) ?? "previous";
    if (!map || typeof over !== "string") return undefined;
    const list = this.templateType(hasTemplate(over) ? over : `{{ ${over} }}`, map);
    return list?.type === "array" ? typeAt(list, [0]) : undefined;
  }

  ofResult(node: Node): ValueType {
    return this.results.get(node);
  }

  isInputField(name: string): boolean {
    return !isReservedName(name) && Object.hasOwn(fieldsOf(this.input), name);
  }

  /** The type of a name other than `steps`, as a step sees it. */
  ofName(name: string, node: Node | undefined): ValueType {
    if (name === "input") return this.input;
    if (name === "previous") return node && this.arrivals.get(node);
    if (name === "item") return this.itemType(node);
    if (name === "index") return { type: "integer" };
    const [call, otherCall] = node ? argumentsAt(node, []) : [];
    if (name === "args") return otherCall ? undefined : call;
    if (call?.properties && Object.hasOwn(call.properties, name) && !isReservedName(name))
      return otherCall ? undefined : typeAt(call, [name]);
    if (isReservedName(name)) return own(BUILT_IN_NAMES, name)?.type;
    const [writer, other] = this.writers.get(name) ?? [];
    if (!writer) return this.isInputField(name) ? typeAt(this.input, [name]) : undefined;
    return other || this.isInputField(name) ? undefined : typeAt(this.results.get(writer.node), writer.from);
  }

  /** The type of a read such as `steps.order.total`. */
  ofPath([name, ...fields]: Path, node: Node | undefined): ValueType {
    if (name !== "steps") return typeAt(this.ofName(String(name), node), fields);
    const step = stepsById(this.workflow).get(String(fields[0]));
    return step && typeAt(this.results.get(step), fields.slice(1));
  }

  private passedOn({ from, type }: Route): ValueType {
    const passesPrevious = type !== "result" || from.step.typed?.definition.passesPrevious;
    return (passesPrevious ? this.arrivals : this.results).get(from);
  }

  private branchTypes(node: Node): Record<string, ValueType> {
    const types = new Map<string, ValueType>();
    for (const route of node.incoming) {
      const type = route.type === "failure" ? undefined : this.passedOn(route);
      types.set(
        route.from.id,
        types.has(route.from.id) && types.get(route.from.id) !== type ? undefined : type,
      );
    }
    return Object.fromEntries(types);
  }

  private arrivalType(node: Node): ValueType {
    const { start, onError, sound, holder } = node.list;
    const [first] = node.incoming;
    if (!sound || node === onError || node.callers.length > 0) return undefined;
    if (!first && start.includes(node))
      return holder
        ? holder.step.body?.names.includes("item")
          ? this.itemType(node)
          : undefined
        : this.input;
    if (!first) return undefined;
    const type = this.passedOn(first);
    const isAlone = node.incoming.every(
      (route) => route.from === first.from && this.passedOn(route) === type,
    );
    return isAlone && !start.includes(node) ? type : undefined;
  }

  private templateType(template: Json, node: Node): ValueType {
    if (Array.isArray(template)) return { type: "array" };
    if (isObject(template)) {
      const fields = Object.entries(template).map(([key, inner]): [string, JsonSchema] => [
        key,
        this.templateType(inner, node) ?? {},
      ]);
      return objectType(Object.fromEntries(fields));
    }
    if (template === null) return undefined;
    if (typeof template !== "string") return { type: typeof template === "number" ? "number" : "boolean" };
    const { only, reads, fault } = hasTemplate(template) ? compileTemplate(template) : {};
    if (!only) return fault ? undefined : TEXT;
    const [read, other] = reads ?? [];
    const isPlainRead =
      only.type === "value" && read && !other && read.segments[0].start === only.token.begin;
    // A computed index ends the written-out part early, and then the value is not the one that it names.
    if (!isPlainRead || (read.segments.at(-1)?.end ?? 0) < only.token.end - 2) return undefined;
    return this.ofPath(
      read.segments.map(({ key }) => key),
      node,
    );
  }
}

const typesOfRoot = derived((root: Workflow) => new NameTypes(root));

export function nameTypesOf(workflow: Workflow): NameTypes {
  return typesOfRoot(rootOf(workflow));
}
