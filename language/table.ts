/** What a `ModelDefinition` means, for the checker and the runner alike. */
import type { Field, TableSpec } from "./documents/model-definition.ts";
import type { Json } from "./json.ts";
import { derived } from "./remembered.ts";
import { misfit } from "./schema/conformance.ts";
import type { JsonSchema } from "./schema/json-schema.ts";
import { objectType } from "./schema/types.ts";
import { didYouMean, quoteAll } from "./suggest.ts";
import { describeValue } from "./templates/operators.ts";

const OWN_ID: Field = { name: "id", type: "uuid", primary_key: true };
const GENERATED: Partial<Record<Field["type"], string>> = { uuid: "uuid4", date: "today", timestamp: "now" };

const TYPES: Record<Field["type"], [schema: JsonSchema, inWords: string]> = {
  string: [{ type: "string" }, "text"],
  integer: [{ type: "integer" }, "a whole number of at most 15 digits"],
  number: [{ type: "number" }, "a number"],
  boolean: [{ type: "boolean" }, "true or false"],
  uuid: [{ type: "string", format: "uuid" }, "a UUID"],
  date: [{ type: "string", format: "date" }, "a date such as 2030-01-31"],
  timestamp: [{ type: "string", format: "date-time" }, "a time such as 2030-01-31T09:30:00Z"],
  enum: [{ type: "string" }, "one of"],
  json: [{}, "any value"],
};

const schemaOf = derived(
  ({ type, description, enum_values }: Field): JsonSchema => ({
    ...TYPES[type][0],
    ...(enum_values && { enum: enum_values }),
    ...(description && { description }),
  }),
);

export function fieldsIn({ fields }: TableSpec): Field[] {
  return fields.some(({ primary_key }) => primary_key) ? fields : [OWN_ID, ...fields];
}

export function keyOf(table: TableSpec): Field {
  return fieldsIn(table).find(({ primary_key }) => primary_key) as Field;
}

export function recordType(table: TableSpec): JsonSchema {
  return objectType(Object.fromEntries(fieldsIn(table).map((field) => [field.name, schemaOf(field)])));
}

/** Whether a new record gets a fresh UUID, or the date or time, in this field. */
export function fillsItself({ name, type, primary_key, default: given }: Field): boolean {
  if (given !== undefined) return given === GENERATED[type];
  return type === "uuid" ? primary_key === true : type === "timestamp" && /^(?:cre|upd)ated_at$/.test(name);
}

export function isRequired({ required, primary_key }: Field): boolean {
  return required === true || primary_key === true;
}

/** The fields that a new record must be given, and that are not among `given`. */
export function missingFields(table: TableSpec, given: object): string[] {
  return fieldsIn(table)
    .filter((field) => isRequired(field) && field.default === undefined && !fillsItself(field))
    .map(({ name }) => name)
    .filter((name) => !Object.hasOwn(given, name));
}

export function noSuchField(model: string, table: TableSpec, name: string): ReturnType<typeof didYouMean> {
  const names = fieldsIn(table).map((field) => field.name);
  return didYouMean(`"${model}" has no field "${name}".`, name, names, `Its fields are ${quoteAll(names)}.`);
}

/** Forms, files and models give numbers as text, and the reverse. Only what loses nothing is converted. */
export function converted({ type }: Field, value: Json): Json {
  if (typeof value === "number") return type === "string" ? String(value) : value;
  if (typeof value !== "string") return value;
  if (type === "boolean" && /^(?:true|false)$/.test(value)) return value === "true";
  const isExact =
    /^-?\d/.test(value) && String(Number(value)) === value.replace(/(\.\d*[1-9])0+$|\.0+$/, "$1");
  return (type === "integer" || type === "number") && isExact ? Number(value) : value;
}

/** Why the field cannot hold the value, if it cannot. */
export function valueFault(field: Field, given: Json): string | undefined {
  const { name, type, enum_values } = field;
  if (given === null) return isRequired(field) ? `"${name}" is required, so it cannot be null.` : undefined;
  const value = converted(field, given);
  if (!misfit(schemaOf(field), value) && (type !== "integer" || Number.isSafeInteger(value)))
    return undefined;
  const expected = `${TYPES[type][1]} ${quoteAll(enum_values ?? [])}`.trim();
  return `"${name}" takes ${expected}, not ${describeValue(given)}.`;
}
