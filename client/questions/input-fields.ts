/** A workflow's input as questions that can each be answered on one line. */
import { asList, isObject, type Json, type JsonObject, own, toText } from "../../language/json.ts";
import type { WorkflowOutline } from "../../protocol/outline.ts";

export interface InputField {
  /** Empty when the field is the whole input. */
  path: string[];
  schema: JsonObject;
  required: boolean;
}

/** No `value` leaves the field out. */
export type Answer = { value?: Json } | { problem: string };

const SCALARS = ["string", "number", "integer"];

function typeOf(schema: Json | undefined): string {
  if (!isObject(schema)) return "string";
  const written = asList(schema.type).find((type) => type !== "null");
  return toText(written ?? (schema.properties ? "object" : "string"));
}

export function fieldsUnder(schema: JsonObject, path: string[], required: boolean): InputField[] {
  const properties = isObject(schema.properties) ? Object.entries(schema.properties) : [];
  if (properties.length === 0) return [{ path, schema, required }];
  return properties.flatMap(([name, property]) =>
    fieldsUnder(
      isObject(property) ? property : {},
      [...path, name],
      required && asList(schema.required).includes(name),
    ),
  );
}

export function inputFields({
  input,
  inputFields,
}: Pick<WorkflowOutline, "input" | "inputFields">): InputField[] {
  if (isObject(input)) return fieldsUnder(input, [], true);
  if (inputFields.length === 0) return [{ path: [], schema: {}, required: false }];
  return inputFields.map((name) => ({ path: [name], schema: {}, required: false }));
}

export function choicesOf({ schema }: InputField): Json[] | undefined {
  if (Array.isArray(schema.enum)) return schema.enum;
  return typeOf(schema) === "boolean" ? [true, false] : undefined;
}

function isPlainList(schema: JsonObject): boolean {
  return typeOf(schema) === "array" && SCALARS.includes(typeOf(schema.items));
}

/** What to type, in words. */
export function hintOf({ schema }: InputField): string {
  if (isPlainList(schema)) return "a list, with commas between the items";
  return own({ string: "text", number: "a number", integer: "a whole number" }, typeOf(schema)) ?? "JSON";
}

/** The text that `readAnswer` reads as this value. */
export function answerText({ schema }: InputField, value: Json | undefined): string {
  if (!isPlainList(schema) || !Array.isArray(value)) return toText(value);
  const items = value.map(toText);
  return items.some((item) => /[,[]/.test(item)) ? toText(value) : items.join(", ");
}

function parse(schema: JsonObject, text: string): Json {
  const type = typeOf(schema);
  if (type === "string") return text;
  if (isPlainList(schema) && !text.trimStart().startsWith("[")) {
    return text
      .split(",")
      .flatMap((item) => (item.trim() === "" ? [] : [parse({ type: typeOf(schema.items) }, item.trim())]));
  }
  if (type !== "number" && type !== "integer") return JSON.parse(text);
  const number = Number(text);
  if (!(type === "integer" ? Number.isInteger(number) : Number.isFinite(number))) throw new SyntaxError(text);
  return number;
}

export function readAnswer(field: InputField, text: string): Answer {
  const wrong = { problem: `Enter ${hintOf(field)}.` };
  if (text.trim() === "") return field.required ? wrong : {};
  try {
    return { value: parse(field.schema, text) };
  } catch {
    return wrong;
  }
}

/** A copy of the input with one field set. */
export function withField(input: Json | undefined, [name, ...rest]: string[], value: Json): Json {
  if (name === undefined) return value;
  const fields = isObject(input) ? input : {};
  return { ...fields, [name]: withField(own(fields, name), rest, value) };
}
