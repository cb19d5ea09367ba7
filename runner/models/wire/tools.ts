import { isObject, type Json, type JsonObject } from "../../../language/json.ts";
import type { ChatRequest, ToolSpec } from "../chat.ts";

const ALTERNATIVES = ["allOf", "anyOf", "oneOf"];
/** OpenAI and Anthropic refuse the whole request over one of these at the root of a tool's schema. */
const NOT_AT_ROOT = [...ALTERNATIVES, "enum", "not"];
/** Their values are data, however much they look like schemas. */
const DATA_KEYWORDS = ["const", "default", "enum", "examples"];

/** OpenAI refuses a list that does not say what it holds. */
function withItems(schema: Json): Json {
  if (Array.isArray(schema)) return schema.map(withItems);
  if (!isObject(schema)) return schema;
  const entries = Object.entries(schema).map(([key, value]): [string, Json] => [
    key,
    DATA_KEYWORDS.includes(key) ? value : withItems(value),
  ]);
  const isBareList = [schema.type].flat().includes("array") && schema.items === undefined;
  return { ...Object.fromEntries(entries), ...(isBareList && { items: {} }) };
}

function propertiesOfAny(schemas: Json[]): JsonObject {
  const all = schemas.flatMap((schema) =>
    isObject(schema) && isObject(schema.properties) ? Object.entries(schema.properties) : [],
  );
  return Object.fromEntries(
    Array.from(
      Map.groupBy(all, ([name]) => name),
      ([name, found]) => {
        const anyOf = found.map(([, schema]) => schema);
        return [name, anyOf.length === 1 ? (anyOf[0] as Json) : { anyOf }];
      },
    ),
  );
}

/** MCP allows any JSON Schema. What providers refuse is put into words; the arguments are still held to all of it. */
export function offeredTool({ name, description, parameters }: ToolSpec): ToolSpec {
  const entries = Object.entries(parameters);
  const rules = entries.filter(([key]) => NOT_AT_ROOT.includes(key));
  const alternatives = ALTERNATIVES.flatMap((key) => parameters[key] ?? []);
  const properties = { ...propertiesOfAny(alternatives), ...propertiesOfAny([parameters]) };
  const kept = Object.fromEntries(entries.filter(([key]) => !NOT_AT_ROOT.includes(key)));
  const inWords = `\nThe arguments must fit: ${JSON.stringify(Object.fromEntries(rules))}`;
  return {
    name,
    description: rules.length === 0 ? description : description + inWords,
    parameters: withItems({ ...kept, type: "object", properties }) as JsonObject,
  };
}

/** The tools in a provider's form. Servers refuse an empty list, so there is then none. */
export function toolsOf<Tool>(
  { tools = [] }: ChatRequest,
  convert: (tool: ToolSpec) => Tool,
): Tool[] | undefined {
  return tools.length > 0 ? tools.map((tool) => convert(offeredTool(tool))) : undefined;
}
