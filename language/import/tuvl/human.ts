/** A step at which a person fills in a form. */
import type { Json, JsonObject } from "../../json.ts";
import { END } from "../../steps/definition.ts";
import { printed } from "./expression.ts";
import type { Flow, Step } from "./flow.ts";
import type { ObjectSchema } from "./types.ts";

export interface Question {
  /** Templates, which become the message's paragraphs. */
  texts: (string | undefined)[];
  /** The names whose values the person is shown. */
  shown: string[];
  form: ObjectSchema;
  timeout?: number;
  user?: string;
}

/** An approval's result has these fields of its own. */
function fieldFor(key: string): string {
  return /^(?:decision|comment|by)$/.test(key) ? `${key}_value` : key;
}

/** Fills in the step, and adds one after it whose result is just the form's values, under their own keys. */
export function ask(
  flow: Flow,
  step: Step,
  question: Question,
  next: string | string[],
  rejected?: string | string[],
): Step {
  const { texts, shown, form, timeout, user } = question;
  const keys = Object.keys(form.properties);
  const properties = keys.map((key) => [
    fieldFor(key),
    { ...(fieldFor(key) !== key && { title: key }), ...form.properties[key] },
  ]);
  const message = [...texts, shown.map((name) => `${name}: ${printed(name)}`).join("\n")]
    .filter(Boolean)
    .join("\n\n");
  if (user?.includes("{{"))
    flow.translation.note(
      "todo",
      flow.placeOf(step),
      "The assignee cannot come from a value here, so nobody can decide. Name the `approvers`.",
    );
  step.human = {
    message: message || step.id,
    form:
      keys.length > 0
        ? { properties: Object.fromEntries(properties), required: form.required?.map(fieldFor) }
        : undefined,
    timeout,
    approvers: user === undefined ? undefined : [user],
  };
  const outcome = rejected ? "takes the `expired` route" : "fails the run";
  flow.translation.note(
    "changed",
    flow.placeOf(step),
    `Approving \`${step.id}\` submits its form. The person can also reject it, which ${outcome}.`,
  );
  step.routes = {
    approved: END,
    rejected: rejected ?? flow.failing(step, "rejected", `The request of ${step.id} was rejected.`),
  };
  const template = Object.fromEntries(
    keys.map((key) => [key, `{{ steps.${step.id}.${fieldFor(key)} | optional }}`]),
  );
  flow.mockers.set(step.id, (outputs, signal) => {
    const values = (flow.keys.has(answer) ? outputs[flow.keys.get(answer) ?? ""] : outputs) ?? {};
    const result = Object.fromEntries(
      Object.entries(values as JsonObject).map(([key, value]): [string, Json] => [fieldFor(key), value]),
    );
    return { [step.id]: signal === "expired" ? { signal: "rejected" } : { signal: "approved", result } };
  });
  const answer = flow.beside(step, "answer", { kind: "Template", template, routes: { default: next } });
  step.routes.approved = answer.id;
  return answer;
}
