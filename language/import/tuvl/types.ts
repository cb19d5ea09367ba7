/** tuvl's ways to declare data, as JSON Schema. */
import { isObject, type JsonObject, own } from "../../json.ts";
import type { Field } from "../field.ts";
import type { Catalog } from "./catalog.ts";

export interface ObjectSchema {
  type: "object";
  properties: Record<string, JsonObject>;
  required?: string[];
  additionalProperties?: false;
}

const TYPES: Record<string, string> = {
  ...Object.fromEntries(
    "str string text varchar date datetime timestamp timestamptz uuid enum file"
      .split(" ")
      .map((name) => [name, "string"]),
  ),
  ...Object.fromEntries("int integer bigint smallint".split(" ").map((name) => [name, "integer"])),
  ...Object.fromEntries("float number numeric".split(" ").map((name) => [name, "number"])),
  bool: "boolean",
  boolean: "boolean",
};

function schemaOf(written: string): JsonObject {
  const text = written.trim();
  if (text.endsWith("?")) {
    const { type, enum: values, ...rest } = schemaOf(text.slice(0, -1));
    return {
      ...(type && { type: [type, "null"] }),
      ...(Array.isArray(values) && { enum: [...values, null] }),
      ...rest,
    };
  }
  const [, generic, inner = ""] = /^(enum|list)\[(.*)\]$/s.exec(text) ?? [];
  if (generic === "enum") return { type: "string", enum: inner.split(",").map((value) => value.trim()) };
  if (generic === "list") return { type: "array", items: schemaOf(inner) };
  // What is left is `json`, or a table's name.
  const type = own(TYPES, text) ?? (/^[A-Z]/.test(text) ? "object" : undefined);
  return type ? { type } : {};
}

function described(field: Field, schema: JsonObject): JsonObject {
  const [description, given] = [field.at("description").text(), field.at("default").take()];
  return { ...schema, ...(description && { description }), ...(given !== undefined && { default: given }) };
}

export function objectOf(fields: [name: string, schema: JsonObject, isRequired: boolean][]): ObjectSchema {
  const required = fields.filter(([, , isRequired]) => isRequired).map(([name]) => name);
  return {
    type: "object",
    properties: Object.fromEntries(fields.map(([name, schema]) => [name, schema])),
    required: required.length > 0 ? required : undefined,
  };
}

/** v2's `{name: type}`. */
export function fieldMap(map: Field): ObjectSchema {
  return objectOf(
    map.entries().map((field) => {
      const isLong = isObject(field.peek);
      const type = (isLong ? field.at("type") : field).text() ?? "json";
      const schema = isLong ? described(field, schemaOf(type)) : schemaOf(type);
      return [field.key, schema, !type.endsWith("?") && !("default" in schema)];
    }),
  );
}

/** The earlier `[{name, type, required}]`, of an input or a form. */
export function fieldList(fields: Field[]): ObjectSchema {
  return objectOf(
    fields.map((field) => {
      const [title, values] = [
        field.at("label").text(),
        [...field.at("options").texts(), ...field.at("enum_values").texts()],
      ];
      const schema = {
        ...schemaOf(field.at("type").text() ?? "string"),
        ...(title && { title }),
        ...(values.length > 0 && { enum: values }),
      };
      return [field.at("name").text() ?? "", described(field, schema), field.at("required").flag() === true];
    }),
  );
}

/** Another field would reach the steps, where it could set a key or a column that is not the caller's to set. */
function closed(schema: ObjectSchema, place: Field, { translation }: Catalog): ObjectSchema {
  translation.note("changed", place, "An input with a field that it does not declare is refused.");
  return { ...schema, additionalProperties: false };
}

/** What a caller may give for `Table.variant`. */
function tableInput(type: string, place: Field, catalog: Catalog): ObjectSchema | undefined {
  const [name, variant = "create"] = type.split(".");
  const table = catalog.ofKind("ModelDefinition").find((document) => document.name === name);
  if (!table) return undefined;
  const isInput = (column: Field): boolean =>
    column.at("input").flag() ?? column.at("primary_key").flag() !== true;
  const schema = fieldList(
    table.spec
      .at("fields")
      .items()
      .filter((column) => variant === "read" || isInput(column)),
  );
  // A default such as `now` is the table's to fill in.
  const filled = Object.keys(schema.properties).filter((key) => "default" in (schema.properties[key] ?? {}));
  const fields = objectOf(
    Object.entries(schema.properties).map(([key, { default: _default, ...rest }]) => [
      key,
      rest,
      variant !== "update" && !filled.includes(key) && schema.required?.includes(key) === true,
    ]),
  );
  return closed(fields, place, catalog);
}

/** A v0 or v1 `input_schema`. `context` is the workflow's first table. */
export function inputSchema(
  field: Field,
  context: string | undefined,
  catalog: Catalog,
): ObjectSchema | undefined {
  if (Array.isArray(field.peek)) return closed(fieldList(field.items()), field, catalog);
  const written = typeof field.peek === "string" ? field.peek : "";
  const schema = tableInput(written === "context" ? (context ?? "") : written, field, catalog);
  if (schema) field.take();
  return schema;
}

/** v2's `trigger.input`. */
export function triggerInput(map: Field, catalog: Catalog): ObjectSchema | undefined {
  if (!map.exists) return undefined;
  const schema = fieldMap(map);
  for (const field of map.entries()) {
    const [, list, type] =
      /^(list\[)?(\w+\.(?:create|update))\b/.exec(field.text() ?? field.at("type").text() ?? "") ?? [];
    const { type: _object, ...fields } = (type && tableInput(type, field, catalog)) || {};
    const declared = schema.properties[field.key];
    Object.assign((list ? declared?.items : declared) ?? {}, fields);
  }
  return schema;
}

const UNITS: Record<string, number> = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400 };

export function seconds(field: Field): number | undefined {
  const [, amount, unit = "s"] =
    /^(\d+(?:\.\d+)?)\s*(ms|[smhd])?$/.exec(typeof field.peek === "object" ? "" : String(field.peek)) ?? [];
  if (amount === undefined) return undefined;
  field.take();
  return Number(amount) * (UNITS[unit] ?? 1);
}
