import type { Finding } from "../problems.ts";
import { closest, didYouMean, quoteAll } from "../suggest.ts";
import {
  type CommonStep,
  chosenSignals,
  END,
  FAILURE_SIGNALS,
  type Signals,
  type StepDefinition,
} from "./definition.ts";

export function isFailureSignal(signal: string): boolean {
  return (FAILURE_SIGNALS as readonly string[]).includes(signal);
}

/** The signals that the step is known to be able to give. An open-ended step may give others. */
export function knownSignals(step: CommonStep, definition: StepDefinition, signals: Signals): string[] {
  return [
    ...new Set([
      ...signals.declared,
      ...(signals.open ? [...(signals.open.values ?? []), "default"] : []),
      ...(step.max_visits ? ["exhausted"] : []),
      "error",
      ...(definition.failures ?? []),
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
  const written = Object.keys(step.routes ?? {});
  const known = knownSignals(step, definition, signals);
  const { open } = signals;
  const impossible = open && !open.values ? [] : written.filter((signal) => !known.includes(signal));
  const unused = known.filter((signal) => !written.includes(signal));

  const findings = impossible.map((signal): Finding => {
    const advice =
      signal === "exhausted" ? 'That needs "max_visits".' : `Its signals are ${quoteAll(known)}.`;
    const said = didYouMean(`"${step.id}" never signals "${signal}".`, signal, unused, advice);
    return { code: "impossible-signal", path: ["routes", signal], onKey: true, ...said };
  });

  const mayBeLeft = open && (written.length === 0 || written.includes("default"));
  const needed = [...signals.declared, ...(mayBeLeft ? [] : (open?.values ?? []))];
  const misspelt = impossible.map((signal) => closest(signal, unused));
  for (const signal of needed) {
    if (signal !== "default" && !written.includes(signal) && !misspelt.includes(signal)) {
      findings.push(unrouted(step, signal, "can signal"));
    }
  }
  if (open && !open.values && !mayBeLeft && chosenSignals(step).length === 0) {
    findings.push(unrouted(step, "default", "has no route for any value, so it always needs"));
  }
  if (step.max_visits && !written.includes("exhausted") && !misspelt.includes("exhausted")) {
    findings.push(unrouted(step, "exhausted", 'has "max_visits", so it can signal'));
  }
  return findings;
}
