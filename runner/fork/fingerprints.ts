import { hash } from "node:crypto";
import type { Node } from "../../language/graph/graph.ts";
import { compileWorkflow, findOutward, stepsById, type Workflow } from "../../language/graph/workflow.ts";
import { asList, inOneOrder, type Json, own, valueAt } from "../../language/json.ts";
import type { Snapshot } from "../../language/project/snapshot.ts";
import { usesTools } from "../../protocol/run-state.ts";

/** Where a list of steps is written, and what a run puts before their ids. */
export interface Place {
  snapshot: Snapshot;
  qualifier: string;
}

function digest(parts: unknown): string {
  return hash("sha256", JSON.stringify(parts, inOneOrder));
}

/** Tells whether a step would do the same under two snapshots. Its look and its place in the file do not count. */
export class Fingerprints {
  readonly root: Snapshot;
  /** Steps, named as in a run, whose text does not count either. */
  private readonly excused: ReadonlySet<string>;
  private readonly owns = new Map<Node, string>();
  private readonly wholes = new Map<Node, string>();

  constructor(root: Snapshot, excused: ReadonlySet<string>) {
    this.root = root;
    this.excused = excused;
  }

  callee({ snapshot }: Place, name: string): Place | undefined {
    const callee = this.root.callees[own(snapshot.workflows, name) ?? -1];
    return callee && { snapshot: callee, qualifier: `${name}/` };
  }

  nodeAt({ snapshot }: Place, id: string): Node | undefined {
    return stepsById(compileWorkflow(snapshot.spec)).get(id);
  }

  /** The step and the resources that it names, without the steps that run inside it. */
  own(node: Node, place: Place): string {
    if (this.excused.has(place.qualifier + node.id)) return "";
    const known = this.owns.get(node) ?? digest(this.settingsOf(node, place));
    this.owns.set(node, known);
    return known;
  }

  /** With its inline steps, its tools and the workflows that it calls. */
  whole(node: Node, place: Place): string {
    const known = this.wholes.get(node);
    if (known !== undefined) return known;
    // Agents may have one another as tools.
    this.wholes.set(node, "");
    const whole = digest([
      this.own(node, place),
      node.body && this.list(node.body, place),
      toolsOf(node).map((tool) => this.whole(tool, place)),
      this.calleesOf(node, place).map((callee) => this.list(compileWorkflow(callee.snapshot.spec), callee)),
    ]);
    this.wholes.set(node, whole);
    return whole;
  }

  private list({ nodes, start, onError }: Workflow, place: Place): unknown {
    const steps = nodes.map((node) => [
      this.whole(node, place),
      Array.from(node.routes, ([signal, { targets, ends }]) => [signal, targets.map(({ id }) => id), ends]),
    ]);
    return [start.map(({ id }) => id), onError?.id, steps];
  }

  private calleesOf({ step }: Node, place: Place): Place[] {
    return step.uses.flatMap(({ role, text }) => (role === "Workflow" && this.callee(place, text)) || []);
  }

  private settingsOf(node: Node, place: Place): unknown {
    const { step } = node;
    const { snapshot } = place;
    const { title: _title, description: _text, group: _group, routes: _routes, ...settings } = step.value;
    const inline = step.body && valueAt(step.value, step.body.at);
    const models = step.defaultModelAt.length > 0 ? modelsBehind("default", snapshot) : [];
    return [
      JSON.parse(JSON.stringify(settings, (_key, value: Json) => (value === inline ? undefined : value))),
      // A model chooses among the signals, and an open-ended value is matched against the routes.
      step.signals.open ? [...step.routes.keys()].sort() : step.signals.declared.toSorted(),
      models,
      step.uses.map(({ role, text }) => named(role, text, snapshot)),
      toolsOf(node).map((tool) => tool.step.value.description),
      this.calleesOf(node, place).map((callee) => callee.snapshot.spec.input),
      usesTools({ kind: step.kind ?? "" }) && snapshot.spec.supervisor,
    ];
  }
}

function toolsOf({ step, list }: Node): Node[] {
  return step.tools.flatMap(({ ref }) => findOutward(list, ref) ?? []);
}

/** A model and its fallbacks. */
function modelsBehind(name: string, { models }: Snapshot): unknown[] {
  const names = new Set([name]);
  for (const one of names) for (const next of asList(own(models, one)?.spec.fallback)) names.add(next);
  return Array.from(names, (one) => own(models, one)?.spec);
}

function named(role: string, name: string, snapshot: Snapshot): unknown {
  switch (role) {
    case "file":
      return own(snapshot.files, name);
    case "AgentModel":
      return modelsBehind(name, snapshot);
    case "Connection":
      return own(snapshot.connections, name)?.spec;
    case "Knowledge":
      return own(snapshot.knowledge, name)?.spec;
    case "ModelDefinition":
      return own(snapshot.tables, name)?.spec;
    default:
      return undefined;
  }
}
