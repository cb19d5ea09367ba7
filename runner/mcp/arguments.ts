import { isObject, type JsonObject } from "../../language/json.ts";
import { foreignMisfit } from "../../language/schema/conformance.ts";
import { closest } from "../../language/suggest.ts";
import type { ListedTool } from "./listed-tool.ts";

/** Most servers drop an argument that they do not know, so a slip in an optional one would go unnoticed. */
function misspelling({ properties, additionalProperties }: JsonObject, args: JsonObject): string | undefined {
  if (!isObject(properties) || additionalProperties) return undefined;
  const unused = Object.keys(properties).filter((name) => !Object.hasOwn(args, name));
  for (const name of Object.keys(args)) {
    const likely = Object.hasOwn(properties, name) ? undefined : closest(name, unused);
    if (likely) return `It has no "${name}". Did you mean "${likely}"?`;
  }
  return undefined;
}

export function argumentsFault({ parameters }: ListedTool, args: JsonObject): string | undefined {
  return misspelling(parameters, args) ?? foreignMisfit(parameters, args);
}
