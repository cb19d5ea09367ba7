import type { Finding } from "../problems.ts";
import { didYouMean, quoteAll, shortlister } from "../suggest.ts";
import {
  type CommonStep,
  chosenSignals,
  END,
  failuresOf,
  type Signals,
  type StepDefinition,
} from "./definition.ts";

/** The signals that the step is known to be able to give. An open-ended step may give others. */
export function knownSignals(step: CommonStep, definition: StepDefinition, signals: Signals): string[] {
  return [
    ...new Set([
      ...signals.declared,
      ...(signals.open ? [...(signals.open.values ?? []), "default"] : []),
      ...(step.max_visits ? ["exhausted"] : []),
      ...failuresOf(definition),
    ]),
  ];
}

function unrouted(step: CommonStep, signal: string, reason: string): Finding {
  return {
    code: "unrouted-signal",
    path: step.routes ? ["routes"] : ["id"],
    onKey: step.routes !== undefined,
    message: `"${step.id}" ${reason} "${signal}", which has no route. Route it to a step or to END.`,
    addition: { title: `Route "${signal}" to END`, path: [], keys: ["routes", signal], value: END },
  };
}

export function checkSignals(step: CommonStep, definition: StepDefinition, signals: Signals): Finding[] {
  const written = new Set(Object.keys(step.routes ?? {}));
  const known = knownSignals(step, definition, signals);
  const possible = new Set(known);
  const { open } = signals;
  const impossible = open && !open.values ? [] : [...written].filter((signal) => !possible.has(signal));
  const unusedLike = shortlister(known.filter((signal) => !written.has(signal)));

  const findings = impossible.map((signal): Finding => {
    const advice =
      signal === "exhausted" ? 'That needs "max_visits".' : `Its signals are ${quoteAll(known)}.`;
    const said = didYouMean(`"${step.id}" never signals "${signal}".`, signal, unusedLike(signal), advice);
    return { code: "impossible-signal", path: ["routes", signal], onKey: true, ...said };
  });

  const mayBeLeft = open && (written.size === 0 || written.has("default"));
  const needed = [...signals.declared, ...(mayBeLeft ? [] : (open?.values ?? []))];
  const misspelt = new Set(findings.map(({ replacement }) => replacement));
  for (const signal of needed) {
    if (signal !== "default" && !written.has(signal) && !misspelt.has(signal)) {
      findings.push(unrouted(step, signal, "can signal"));
    }
  }
  if (open && !open.values && !mayBeLeft && chosenSignals(step, definition).length === 0) {
    findings.push(unrouted(step, "default", "has no route for any value, so it always needs"));
  }
  if (step.max_visits && !written.has("exhausted") && !misspelt.has("exhausted")) {
    findings.push(unrouted(step, "exhausted", 'has "max_visits", so it can signal'));
  }
  return findings;
}
