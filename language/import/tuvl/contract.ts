/** What every v2 agent declares: its inputs, its outputs and its budget. */
import { isObject, type Json, type JsonObject, own } from "../../json.ts";
import type { Field } from "../field.ts";
import { mockOf, retryOf } from "./agents.ts";
import { printed } from "./expression.ts";
import { type Flow, namesFor, type Step } from "./flow.ts";
import { fieldMap, type ObjectSchema, objectOf, seconds } from "./types.ts";

export interface Contract {
  source: Field;
  /** The block that is named after its engine. */
  block: Field;
  inputs: ObjectSchema;
  outputs: ObjectSchema;
}

/** Fills in a step that has its id and its routes. */
export type Engine = (flow: Flow, step: Step, contract: Contract) => void;

export function contractOf(source: Field): Contract {
  const outputs = source.at("outputs");
  const bySignal = outputs.entries().some(({ peek }) => isObject(peek) && !("type" in peek));
  const all = bySignal
    ? outputs.entries().flatMap((ofSignal) => Object.entries(fieldMap(ofSignal).properties))
    : [];
  return {
    source,
    block: source.at(source.at("engine").text() ?? ""),
    inputs: fieldMap(source.at("inputs")),
    outputs: bySignal ? objectOf(all.map(([key, schema]) => [key, schema, false])) : fieldMap(outputs),
  };
}

export function keysOf({ properties }: ObjectSchema): string[] {
  return Object.keys(properties);
}

export function valuesOf(schema: ObjectSchema): JsonObject {
  return Object.fromEntries(keysOf(schema).map((key) => [key, printed(key)]));
}

export function callSettings({ source }: Contract): object {
  const retry = source.at("budget", "retry");
  const causes = retry.at("errors").exists
    ? retry.at("errors").texts()
    : ["timeout", "rate_limit", "transient"];
  return { timeout: seconds(source.at("budget", "timeout")), retry: retryOf(retry, causes, 1.5) };
}

/** For steps whose result is an object of the outputs. */
export function nameFields(flow: Flow, namers: Step[], outputs: ObjectSchema): void {
  for (const namer of namers) {
    namer.output_map = namesFor(keysOf(outputs));
    if (keysOf(outputs).length > (outputs.required?.length ?? 0)) flow.partial.add(namer);
  }
}

/** For steps whose result is the only output. */
export function nameResult(
  flow: Flow,
  step: Step,
  namers: Step[],
  outputs: ObjectSchema,
  asResult = (value?: Json): Json | undefined => value,
): void {
  const [key] = keysOf(outputs);
  if (key !== undefined) for (const namer of namers) flow.keep(namer, key);
  flow.mockers.set(step.id, (given, signal) => ({
    [step.id]: mockOf(
      step,
      signal === "not_found" ? null : asResult(own(given, key ?? "")),
      signal === "not_found" ? "default" : signal,
    ),
  }));
}
