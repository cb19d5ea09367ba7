import { readFileSync } from "node:fs";
import { CompletionItemKind } from "vscode-languageserver";
import { asList, isObject, type Json, toText, valueAt } from "../../../language/json.ts";
import { knownToolsPath } from "../../../language/project/known-tools.ts";
import type { Path } from "../../../language/yaml/tree.ts";
import { plain } from "../help.ts";
import { narrowed, type Offer } from "./offer.ts";
import type { Situation } from "./values.ts";

/** What the connection had when it was last tested. */
function knownTools({ probe, project }: Situation, name: Json | undefined): Json[] {
  const [connection] = project.find("Connection", toText(name), probe.document.file);
  try {
    return connection
      ? asList(JSON.parse(readFileSync(knownToolsPath(connection, project), "utf8")) as Json)
      : [];
  } catch {
    return [];
  }
}

function textAt(value: Json | undefined, key: string): string {
  return toText(valueAt(value, [key]));
}

function nameOffers(situation: Situation, tools: Json[]): Offer[] {
  return narrowed(tools, situation.typed, (tool) => textAt(tool, "name")).map((tool) => ({
    label: textAt(tool, "name"),
    kind: CompletionItemKind.Method,
    help: plain(textAt(tool, "description")),
  }));
}

function argumentOffers(schema: Json | undefined): Offer[] {
  const properties = valueAt(schema, ["properties"]);
  const required = asList(valueAt(schema, ["required"]));
  return Object.entries(isObject(properties) ? properties : {}).map(([label, field]) => ({
    label,
    kind: CompletionItemKind.Field,
    detail: [textAt(field, "type"), required.includes(label) && "required"].filter(Boolean).join(", "),
    help: plain(textAt(field, "description")),
  }));
}

/** The keys of an MCP step's `arguments`, if `path` leads there. */
export function mcpArgumentOffers(situation: Situation, path: Path): Offer[] {
  if (path.at(-1) !== "arguments" || path.at(-2) !== "mcp") return [];
  const settings = valueAt(situation.probe.document.value, path.slice(0, -1));
  const tools = knownTools(situation, valueAt(settings, ["connection"]));
  const tool = tools.find((other) => textAt(other, "name") === textAt(settings, "tool"));
  return argumentOffers(valueAt(tool, ["parameters"]));
}

/** The names for an MCP step's `tool`, or for the `allow` of an agent's tool, if `path` leads to either. */
export function mcpToolOffers(situation: Situation, path: Path): Offer[] {
  const sibling = (levelsUp: number, key: string): Json | undefined =>
    valueAt(situation.probe.document.value, [...path.slice(0, -levelsUp), key]);
  if (path.at(-1) === "tool" && path.at(-2) === "mcp")
    return nameOffers(situation, knownTools(situation, sibling(1, "connection")));
  if (path.at(-2) !== "allow") return [];
  const listed = asList(sibling(2, "allow"));
  const tools = knownTools(situation, sibling(2, "mcp"));
  return nameOffers(
    situation,
    tools.filter((tool) => !listed.includes(textAt(tool, "name"))),
  );
}
