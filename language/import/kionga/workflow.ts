/** Wires a graph's nodes into a workflow. An added step has "_" in its id, which no node's id can. */
import type { Field } from "../field.ts";
import { THE_OPERATOR } from "../operator.ts";
import { alwaysAnswers, type Edge, givesJson, handlesErrors, livePorts, type Node } from "./graph.ts";
import { bounded, type Scope, TRANSLATORS, type Translated } from "./nodes.ts";
import { arrivedText, passesOn } from "./templates.ts";

interface Step {
  id: string;
  [key: string]: unknown;
}

/** Added steps are drawn this far below their node, and below one another. */
const ROW_HEIGHT = 110;
const GUARD = "was_answered";

/** Kionga fails a run that never reaches its output. */
function guardSteps(output: Node): Step[] {
  const result = `steps.${output.id}`;
  return [
    {
      id: GUARD,
      kind: "Router",
      when: `${result} != nil`,
      routes: { true: "the_answer", false: "no_answer" },
    },
    { id: "the_answer", kind: "Response", response: `{{ ${result} | default: "" }}` },
    { id: "no_answer", kind: "Response", status: "failed", response: "No path reached the output." },
  ];
}

function route(targets: string[]): string | string[] {
  return targets.length > 1 ? targets : (targets[0] ?? "END");
}

class Wiring {
  private readonly nodes: Node[];
  private readonly translated: Map<Node, Translated>;
  private readonly read: Set<Node>;
  private readonly isGuarded: boolean;

  constructor(nodes: Node[], scope: Scope) {
    this.nodes = nodes;
    this.translated = new Map(nodes.map((node) => [node, TRANSLATORS[node.kind](node, scope)]));
    this.read = scope.templates.read;
    this.isGuarded = !alwaysAnswers(nodes);
  }

  /** The id of the first step that a value meets. */
  entryOf(node: Node): string {
    return this.preparing(node)[0]?.id ?? node.id;
  }

  /** The node's own step, amid those that it needs. */
  stepsOf(node: Node): Step[] {
    const { step, signals } = this.translated.get(node) as Translated;
    const relays = node.inbound.filter((edge) => this.needsRelay(edge)).map((edge) => this.relay(edge));
    const before = this.preparing(node).map((one, index, all) => ({
      ...one,
      routes: { default: all[index + 1]?.id ?? node.id },
    }));
    const group = node.field.at("group").text() || undefined;
    const head = { id: node.id, kind: "", title: node.field.at("name").text() || undefined, group };
    const routes = livePorts(node).map((port): [string, string | string[]] => [
      signals?.[port] ?? (port === "out" ? "default" : port),
      port === "error" ? `${node.id}_error` : this.routeFrom(node, port),
    ]);
    const steps: Step[] = [...relays, ...before];
    if (node.kind !== "output") steps.push({ ...head, ...step, routes: Object.fromEntries(routes) });
    else if (!this.isGuarded) steps.push({ ...head, ...step });
    else {
      const reply = { kind: "Template", template: arrivedText(node), routes: { default: GUARD } };
      steps.push({ ...head, ...reply }, ...guardSteps(node));
    }
    if (handlesErrors(node)) {
      const template = "{{ error.code }}: {{ error.message }}";
      const onward = { default: this.routeFrom(node, "error") };
      steps.push({ id: `${node.id}_error`, kind: "Template", template, routes: onward });
    }
    return steps.map((one) => ({ ...one, group }));
  }

  private preparing(node: Node): Step[] {
    const needsText = (passesOn(node) || node.kind === "loop") && node.inbound.some(givesJson);
    const keepsInput = needsText || (passesOn(node) && this.read.has(node));
    const steps = {
      ...(keepsInput && { in: { kind: "Template", template: arrivedText(node) } }),
      ...this.translated.get(node)?.before,
    };
    return Object.entries(steps).map(([ending, step]) => ({ id: `${node.id}_${ending}`, ...step }));
  }

  /** Values are joined in the order of the file here, and of the edges in Kionga. Relays settle a conflict. */
  private needsRelay({ to }: Edge): boolean {
    const places = to.inbound.map(({ from }) => this.nodes.indexOf(from));
    return to.kind !== "join" && places.some((place, index) => place < (places[index - 1] ?? 0));
  }

  private relay(edge: Edge): Step {
    const id = `${edge.to.id}_part_${edge.to.inbound.indexOf(edge) + 1}`;
    return { id, kind: "Template", template: "{{ previous }}", routes: { default: this.entryOf(edge.to) } };
  }

  private routeFrom(node: Node, port: string): string | string[] {
    const targets = node.outbound
      .filter((edge) => edge.port === port)
      .map((edge) => (this.needsRelay(edge) ? this.relay(edge).id : this.entryOf(edge.to)));
    return route(node.kind === "input" && this.isGuarded ? [...targets, GUARD] : targets);
  }
}

function positions(node: Node, steps: Step[]): [string, object][] {
  const [x, y] = [node.field.at("x").number(), node.field.at("y").number()];
  if (x === undefined && y === undefined) return [];
  const ids = new Set([node.id, ...steps.map(({ id }) => id)]);
  return [...ids].map((id, row) => [id, { x: x ?? 0, y: (y ?? 0) + row * ROW_HEIGHT }]);
}

function noteLooseEnds(node: Node, { translation }: Scope): void {
  if (node.inbound.length === 0 && !["input", "prompt", "knowledge", "storage"].includes(node.kind))
    translation.note(
      "todo",
      node.field,
      `No edge leads to \`${node.id}\`, which Kionga refuses. It is given the run's input.`,
    );
  for (const { port } of node.outbound.filter((edge) => !livePorts(node).includes(edge.port)))
    translation.note(
      "dropped",
      node.field,
      `The edge from \`${port}\` of \`${node.id}\`: that port has no rule.`,
    );
}

export function workflowOf(
  nodes: Node[],
  settings: Field,
  description: string | undefined,
  scope: Scope,
): object {
  const wiring = new Wiring(nodes, scope);
  const parts = nodes.map((node) => [node, wiring.stepsOf(node)] as const);
  const steps = parts.flatMap(([, own]) => own);
  const starts = nodes.filter(({ inbound }) => inbound.length === 0).map((node) => wiring.entryOf(node));
  const layout = parts.flatMap(([node, own]) => positions(node, own));
  for (const node of nodes) noteLooseEnds(node, scope);
  const limit = (key: string, most: number, usual: number): number =>
    bounded(settings.at(key), [1, most], usual, scope.translation);
  const [budget, added] = [limit("max_steps", 200, 50), steps.length - nodes.length];
  if (added > 0)
    scope.translation.note(
      "changed",
      settings,
      `\`max_steps\` is higher by ${added}, for the steps that were added.`,
    );
  return {
    kind: "Workflow",
    metadata: {
      name: scope.workflow,
      description,
      layout: layout.length > 0 ? Object.fromEntries(layout) : undefined,
    },
    spec: {
      input: { type: "string" },
      access: { owner: THE_OPERATOR },
      start: starts.length > 1 ? starts : undefined,
      limits: {
        max_steps: budget + added,
        timeout_seconds: limit("timeout_seconds", 300, 60),
        max_tokens: limit("max_tokens", 1_000_000, 50_000),
      },
      steps,
    },
  };
}
