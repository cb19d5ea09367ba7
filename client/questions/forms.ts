/** A question's JSON Schema as fields of text, and those texts as the values to send. */
import { isObject, type Json, type JsonObject, toText, valueAt } from "../../language/json.ts";
import { MASK, type Question } from "../../protocol/events.ts";
import type { FormField } from "../../protocol/webview.ts";
import {
  type Answer,
  answerText,
  choicesOf,
  fieldsUnder,
  hintOf,
  type InputField,
  readAnswer,
  withField,
} from "./input-fields.ts";

type Form = Pick<Question, "form" | "values">;

/** A parameter that was derived from a step has no type, and an edit must not turn its number into text. */
function typedLike(schema: JsonObject, value: Json | undefined): JsonObject {
  if (value === undefined || value === null) return schema;
  return { type: Array.isArray(value) ? "array" : typeof value, ...schema };
}

/** An edit replaces a whole argument, so one that is an object is one field. */
function argumentFields(form: JsonObject, values: JsonObject): InputField[] {
  const declared = isObject(form.properties) ? form.properties : {};
  return Object.keys({ ...declared, ...values }).map((name) => {
    const [schema, value] = [valueAt(declared, [name]), valueAt(values, [name])];
    const typed = typedLike(isObject(schema) ? schema : {}, value);
    return {
      path: [name],
      schema: Array.isArray(value) ? { items: typedLike({}, value[0]), ...typed } : typed,
      required: value !== undefined,
    };
  });
}

function fieldsOf({ form, values }: Form): (InputField & { text: string })[] {
  if (!isObject(form)) return [];
  const fields = isObject(values)
    ? argumentFields(form, values)
    : fieldsUnder({ type: "object", ...form }, [], true);
  return fields.map((field) => ({
    ...field,
    required: field.required && field.path.length > 0,
    text: answerText(field, valueAt(values, field.path) ?? field.schema.default),
  }));
}

/** `whole` names a field that is the whole value. */
function labelOf({ path, schema }: InputField, whole = "values"): string {
  return toText(schema.title) || path.join(".") || whole;
}

export function formField(field: InputField & { text: string }, whole?: string): FormField {
  return {
    label: labelOf(field, whole),
    description: toText(field.schema.description),
    required: field.required,
    hint: hintOf(field),
    choices: choicesOf(field)?.map(toText),
    text: field.text,
  };
}

export function formFields(question: Form): FormField[] {
  return fieldsOf(question).map((field) => formField(field));
}

export function readField(field: InputField, text: string, whole?: string): Answer {
  const choice = choicesOf(field)?.find((value) => toText(value) === text);
  const answer = choice === undefined ? readAnswer(field, text) : { value: choice };
  if (!("problem" in answer)) return answer;
  return { problem: `${labelOf(field, whole)}: ${choicesOf(field) ? "Choose one." : answer.problem}` };
}

/** Only what was changed is sent: the values shown are masked, and the runner has the real ones. */
export function readForm(
  question: Form,
  edits: Record<number, string>,
): { values?: Json } | { problem: string } {
  let values: Json | undefined;
  for (const [index, field] of fieldsOf(question).entries()) {
    const isStanding = field.text !== "" || valueAt(question.values, field.path) !== undefined;
    if (edits[index] === undefined && isStanding) continue;
    const text = edits[index] ?? "";
    if (text.includes(MASK) && field.text.includes(MASK))
      return { problem: `${labelOf(field)}: Replace ${MASK} with the real text, or undo your edit.` };
    const answer = readField(field, text);
    if ("problem" in answer) return answer;
    if (answer.value !== undefined) values = withField(values, field.path, answer.value);
  }
  return { values };
}
