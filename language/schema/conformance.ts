import { format, type Schema, Validator } from "@cfworker/json-schema";
import { isObject, type Json, own } from "../json.ts";
import { derived } from "../remembered.ts";
import { regexFinds } from "../templates/regex.ts";
import { dereferenced, type JsonSchema, subschemasOf } from "./json-schema.ts";

/** The validator would give `pattern` to a backtracking engine, so each becomes a format that runs RE2. */
function replacePatterns(schema: JsonSchema): void {
  subschemasOf(schema).forEach(replacePatterns);
  const { pattern } = schema;
  if (pattern === undefined) return;
  const name = `/${pattern}/`;
  format[name] = (text) => regexFinds(pattern, text);
  delete schema.pattern;
  schema.allOf = [...(schema.allOf ?? []), { format: name }];
}

const validatorOf = derived((schema: JsonSchema) => {
  const copy = JSON.parse(JSON.stringify(schema)) as JsonSchema;
  delete copy.$schema;
  replacePatterns(copy);
  return new Validator(copy as Schema, "2020-12", true);
});

/** Why the value does not fit the schema, if it does not. */
export function misfit(schema: JsonSchema, value: Json): string | undefined {
  const { errors } = validatorOf(schema).validate(value);
  const error =
    errors.find(({ keyword }) => /^(?:additionalProperties|anyOf|oneOf)$/.test(keyword)) ?? errors.at(-1);
  if (!error) return undefined;
  const field = decodeURI(error.instanceLocation).slice(2).replaceAll("/", ".");
  const cause = error.error
    .replace(/^Instance/, "The value")
    .replace("does not match additional properties schema", "is not allowed");
  return field === "" ? cause : `In "${field}": ${cause}`;
}

/** Fills in the `default` of each field that was left out. */
export function withDefaults(schema: JsonSchema, value: Json, root = schema): Json {
  const { properties } = dereferenced(schema, root);
  if (!properties || !isObject(value)) return value;
  const filled = Object.entries(properties).flatMap(([name, field]): [string, Json][] => {
    const given = own(value, name);
    const taken = given === undefined ? field.default : withDefaults(field, given, root);
    return taken === undefined ? [] : [[name, taken]];
  });
  return { ...value, ...Object.fromEntries(filled) };
}

/** For a schema that a server sent. One that needs more than the validator has, such as lookahead, is left to that server. */
export function foreignMisfit(schema: JsonSchema, value: Json): string | undefined {
  try {
    return misfit(schema, value);
  } catch {
    return undefined;
  }
}
