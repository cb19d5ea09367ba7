import type { Node } from "../../../language/graph/graph.ts";
import { failuresOf } from "../../../language/steps/definition.ts";
import { definitionOf } from "../../../language/steps/registry.ts";
import { knownSignals } from "../../../language/steps/signals.ts";
import type { GraphNode } from "../../../protocol/outline.ts";

/** Every signal that the step can be routed by, failures last. A tool or a note has none. */
export function signalsOf({ step: { typed, signals, routes, kind }, isAside }: Node): string[] {
  if (isAside || !kind) return [];
  const definition = definitionOf(kind);
  const failures = failuresOf(definition);
  const known = typed
    ? knownSignals(typed.data, definition, signals)
    : definition.responds
      ? []
      : ["default"];
  const all = new Set([...signals.declared, ...routes.keys(), ...known]);
  return [...[...all].filter((signal) => !failures.includes(signal)), ...failures];
}

/** Of the failures only `error` has a port from the start, since it stands for them all. */
export function portsOf(node: Node): GraphNode["ports"] {
  const { kind, routes } = node.step;
  const definition = kind && definitionOf(kind);
  const failures = failuresOf(definition);
  const signals = signalsOf(node)
    .filter((signal) => signal === "error" || routes.has(signal) || !failures.includes(signal))
    .map((signal) => ({ signal, isFailure: failures.includes(signal) }));
  return definition?.tools ? [...signals, { isFailure: false }] : signals;
}
