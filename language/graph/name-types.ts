import { isObject, type Json, own } from "../json.ts";
import { BUILT_IN_NAMES, isReservedName } from "../names.ts";
import { derived } from "../remembered.ts";
import { dereferenced, type JsonSchema, jsonSchema } from "../schema/json-schema.ts";
import { fieldsOf, objectType, TEXT, typeAt, type ValueType } from "../schema/types.ts";
import { compileTemplate, hasTemplate } from "../templates/template.ts";
import type { Path } from "../yaml/tree.ts";
import type { Node, Route } from "./graph.ts";
import type { Workflow } from "./workflow.ts";

export interface Writer {
  node: Node;
  from: Path;
  at: Path;
}

/** Who writes each name, and what is known of each value, without any annotation by the author. */
export class NameTypes {
  readonly input: ValueType;
  readonly writers = new Map<string, Writer[]>();
  private readonly workflow: Workflow;
  private readonly results = new Map<Node, ValueType>();
  private readonly arrivals = new Map<Node, ValueType>();

  constructor(workflow: Workflow) {
    this.workflow = workflow;
    const input = jsonSchema.safeParse(workflow.spec.input, { jitless: true }).data;
    this.input = input && { ...dereferenced(input, input), $defs: input.$defs };
    for (const node of workflow.nodes) {
      for (const { name, from, at } of node.step.names) {
        const writers = this.writers.get(name) ?? [];
        writers.push({ node, from, at });
        this.writers.set(name, writers);
      }
    }
    // In running order, so that each type builds on finished ones. Along a route back nothing is known.
    for (const node of new Set([...workflow.plan.order, ...workflow.nodes])) {
      this.arrivals.set(node, this.arrivalType(node));
      const { typed } = node.step;
      const context = {
        ofTemplate: (template: Json) => this.templateType(template, node),
        branches: () => this.branchTypes(node),
      };
      this.results.set(node, typed?.definition.resultType(typed.data, context));
    }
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
    if (isReservedName(name)) return own(BUILT_IN_NAMES, name)?.type;
    const [writer, other] = this.writers.get(name) ?? [];
    if (!writer) return this.isInputField(name) ? typeAt(this.input, [name]) : undefined;
    return other || this.isInputField(name) ? undefined : typeAt(this.results.get(writer.node), writer.from);
  }

  /** The type of a read such as `steps.order.total`. */
  ofPath([name, ...fields]: Path, node: Node | undefined): ValueType {
    if (name !== "steps") return typeAt(this.ofName(String(name), node), fields);
    const step = this.workflow.byId.get(String(fields[0]));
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
    const { start, onError, sound } = this.workflow;
    const [first] = node.incoming;
    if (!sound || node === onError) return undefined;
    if (!first) return start.includes(node) ? this.input : undefined;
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

export const nameTypesOf = derived((workflow: Workflow) => new NameTypes(workflow));
