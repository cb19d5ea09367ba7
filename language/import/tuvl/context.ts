/** What the steps of v0 and v1 have in common: one shared context. */
import { type Json, own } from "../../json.ts";
import type { Field } from "../field.ts";
import { mockOf } from "./agents.ts";
import type { Flow, Step } from "./flow.ts";

/** Fills in a step that has its id and its routes. `next` is the step after it in the list. */
export type Translator = (flow: Flow, step: Step, source: Field, next: string) => void;

/** A test's stub gives the context's keys, of which this step's result is one. */
export function keepAs(
  flow: Flow,
  step: Step,
  key: string,
  namer = step,
  asResult = (value?: Json): Json | undefined => value,
): void {
  flow.keep(namer, key);
  flow.mockers.set(step.id, (outputs, signal) => ({
    [step.id]: mockOf(step, asResult(own(outputs, key)), signal),
  }));
}
