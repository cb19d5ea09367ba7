import { isObject, type Json, type JsonObject } from "../../language/json.ts";
import { foreignMisfit, withDefaults } from "../../language/schema/conformance.ts";
import type { JsonSchema } from "../../language/schema/json-schema.ts";
import { Failure } from "../failure.ts";
import { parseJson } from "../../language/parse-json.ts";

/** Only the declared arguments, unless the schema welcomes others, and only if they fit. */
export function fitArguments(given: Json, parameters: JsonObject): JsonObject {
  if (!isObject(given)) throw new Failure("invalid_input", "The arguments must be a JSON object.");
  const schema = parameters as JsonSchema;
  const { properties, additionalProperties } = schema;
  const isKept = (name: string): boolean =>
    !properties || Boolean(additionalProperties) || Object.hasOwn(properties, name);
  const args = withDefaults(
    schema,
    Object.fromEntries(Object.entries(given).filter(([name]) => isKept(name))),
  ) as JsonObject;
  const fault = foreignMisfit(schema, args);
  if (fault) throw new Failure("invalid_input", `The arguments do not fit the tool's parameters. ${fault}`);
  return args;
}

export function readArguments(text: string, parameters: JsonObject): JsonObject {
  let given: Json;
  try {
    given = parseJson(text.trim() || "{}");
  } catch (error) {
    throw new Failure("invalid_input", `The arguments are not JSON: ${(error as Error).message}.`);
  }
  return fitArguments(given, parameters);
}
