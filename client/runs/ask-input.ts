import * as vscode from "vscode";
import { type Json, toText, valueAt } from "../../language/json.ts";
import type { WorkflowOutline } from "../../protocol/outline.ts";
import { withoutLinks } from "../messages.ts";
import {
  type Answer,
  answerText,
  choicesOf,
  hintOf,
  type InputField,
  inputFields,
  readAnswer,
  withField,
} from "./input-fields.ts";

async function askField(
  field: InputField,
  title: string,
  suggested: Json | undefined,
): Promise<Answer | undefined> {
  const name = field.path.join(".") || "Input";
  const optional = field.required || field.path.length === 0 ? "" : " (optional)";
  const question = [name + optional, toText(field.schema.description)].filter(Boolean).join(": ");

  const choices = choicesOf(field);
  if (choices) {
    const items: (vscode.QuickPickItem & { value?: Json })[] = choices.map((value) => ({
      label: toText(value),
      value,
    }));
    if (!field.required) items.push({ label: "Leave it out" });
    items.sort((a, b) => Number(b.value === suggested) - Number(a.value === suggested));
    return vscode.window.showQuickPick(items, { title, placeHolder: question, ignoreFocusOut: true });
  }

  const text = await vscode.window.showInputBox({
    title,
    prompt: withoutLinks(question),
    placeHolder: `Enter ${hintOf(field)}`,
    value: answerText(field, suggested),
    ignoreFocusOut: true,
    validateInput: (typed) => {
      const answer = readAnswer(field, typed);
      return "problem" in answer ? answer.problem : undefined;
    },
  });
  return text === undefined ? undefined : readAnswer(field, text);
}

/** Asks field by field, offering the last input again. Undefined when the user backs out. */
export async function askInput(
  workflow: WorkflowOutline,
  heading: string,
  last: Json | undefined,
): Promise<Json | undefined> {
  const fields = inputFields(workflow);
  let input: Json = fields[0]?.path.length === 0 ? "" : {};
  for (const [index, field] of fields.entries()) {
    const title = `${heading}${fields.length > 1 ? ` (${index + 1}/${fields.length})` : ""}`;
    const suggested =
      valueAt(last, field.path) ?? field.schema.default ?? valueAt(field.schema, ["examples", 0]);
    const answer = await askField(field, title, suggested);
    if (!answer || "problem" in answer) return undefined;
    if (answer.value !== undefined) input = withField(input, field.path, answer.value);
  }
  return input;
}
