/** What is known about a value before a run, as a JSON Schema. Undefined means that nothing is. */
import { asList, own } from "../json.ts";
import { dereferenced, type JsonSchema } from "./json-schema.ts";

export type ValueType =
  | (JsonSchema & { /** Its fields are named for steps, and are renamed with them. */ keyedByStep?: boolean })
  | undefined;

export const TEXT: JsonSchema = { type: "string" };
const COUNT: JsonSchema = { type: "integer" };

export function objectType(properties: Record<string, JsonSchema>): JsonSchema {
  return { type: "object", properties };
}

function isOpen(type: JsonSchema): boolean {
  return Boolean(type.anyOf ?? type.oneOf ?? type.allOf ?? type.additionalProperties);
}

/** The fields that the type is known to have, Liquid's `size`, `first` and `last` aside. */
export function fieldsOf(type: ValueType): Record<string, JsonSchema> {
  return type?.properties ?? {};
}

/** The type of one field, or `"absent"` where the value cannot have it. */
export function fieldType(type: ValueType, key: string | number): ValueType | "absent" {
  if (!type) return undefined;
  // Each field carries the `$defs` along, since a `$ref` below it names the root's.
  const below = (inner: JsonSchema | undefined): ValueType =>
    inner && type.$defs ? { ...dereferenced(inner, type), $defs: type.$defs } : inner;
  const field = own(type.properties, String(key));
  if (field) return below(field);
  const [kind = type.properties && "object", ...others] = asList(type.type).filter((name) => name !== "null");
  if (kind === undefined || others.length > 0 || isOpen(type)) return undefined;
  if (key === "size") return COUNT;
  if (kind === "object") return type.properties ? "absent" : undefined;
  const isItem = key === "first" || key === "last" || /^-?\d+$/.test(String(key));
  if (kind === "array") return isItem ? below(type.items) : "absent";
  return kind === "string" && isItem ? TEXT : "absent";
}

export function typeAt(type: ValueType, path: readonly (string | number)[]): ValueType {
  return path.reduce<ValueType>((parent, key) => {
    const field = fieldType(parent, key);
    return field === "absent" ? undefined : field;
  }, type);
}

export function describeType(type: ValueType, depth = 0): string {
  if (type?.enum) return type.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (type?.properties) {
    const fields = Object.entries(type.properties).map(
      ([name, field]) => `${name}: ${describeType(field, depth + 1)}`,
    );
    return depth > 1 ? "object" : `{ ${fields.join(", ")} }`;
  }
  if (type?.type === "array") return type.items ? `list of ${describeType(type.items, depth + 1)}` : "list";
  return (
    asList(type?.type)
      .map((name) => (name === "string" ? "text" : name))
      .join(" | ") || "any"
  );
}
