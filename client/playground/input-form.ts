/** A workflow's input as fields of text, and those texts as the input. */
import { type Json, valueAt } from "../../language/json.ts";
import type { WorkflowOutline } from "../../protocol/outline.ts";
import type { ComposerMessage } from "../../protocol/playground.ts";
import { formField, readField } from "../questions/forms.ts";
import { answerText, choicesOf, inputFields, withField } from "../questions/input-fields.ts";

type Asking = Pick<WorkflowOutline, "input" | "inputFields">;

export function inputForm(
  workflow: Asking,
  last: Json | undefined,
): Pick<ComposerMessage, "fields" | "isMessage"> {
  const fields = inputFields(workflow);
  return {
    isMessage: fields.every((field) => field.path.length === 0 && !choicesOf(field)),
    fields: fields.map((field) => {
      const { path, schema } = field;
      const suggested = valueAt(last, path) ?? schema.default ?? valueAt(schema, ["examples", 0]);
      return formField({ ...field, text: answerText(field, suggested) }, "Input");
    }),
  };
}

export function readInput(workflow: Asking, texts: string[]): { input: Json } | { problem: string } {
  const fields = inputFields(workflow);
  let input: Json = fields[0]?.path.length === 0 ? "" : {};
  for (const [index, field] of fields.entries()) {
    const answer = readField(field, texts[index] ?? "", "Input");
    if ("problem" in answer) return answer;
    if (answer.value !== undefined) input = withField(input, field.path, answer.value);
  }
  return { input };
}
