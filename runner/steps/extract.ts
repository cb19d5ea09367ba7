import { EVERY, type FieldPath, parseFieldPath } from "../../language/field-path.ts";
import { isObject, type Json, own, toText } from "../../language/json.ts";
import type { ExtractStep } from "../../language/steps/extract.ts";
import { regexGroups, regexMatches } from "../../language/templates/regex.ts";
import { renderValue } from "../../language/templates/render.ts";
import { jsonIn } from "../agents/reply.ts";
import { parseFailure } from "../failure.ts";
import type { Executor } from "./executor.ts";

function valueAlong(value: Json | undefined, [key, ...rest]: FieldPath): Json | undefined {
  if (key === undefined) return value;
  if (key !== EVERY && isObject(value)) return valueAlong(own(value, String(key)), rest);
  if (!Array.isArray(value)) return undefined;
  // An item that lacks the field keeps its place, so that lists taken from one source line up.
  if (key === EVERY) return value.map((item) => valueAlong(item, rest) ?? null);
  return /^-?\d+$/.test(String(key)) ? valueAlong(value.at(Number(key)), rest) : undefined;
}

function* matchesIn(text: string, pattern: string): Generator<Json, undefined> {
  const { count, names } = regexGroups(pattern);
  for (const group of regexMatches(pattern, text)) {
    if (names.length > 0) yield Object.fromEntries(names.map((name) => [name, group(name)]));
    else yield count > 1 ? Array.from({ length: count }, (_, index) => group(index + 1)) : group(count);
  }
}

/** `lack` says why, where nothing is found. */
function look(
  source: Json,
  { path = "", pattern, all }: ExtractStep["extract"],
): { found?: Json; lack: string } {
  if (pattern === undefined) {
    const value = typeof source === "string" ? jsonIn(source) : source;
    if (value === undefined) return { lack: `The text holds no JSON to take "${path}" from.` };
    return { found: valueAlong(value, parseFieldPath(path) ?? []), lack: `The value has no "${path}".` };
  }
  const matches = matchesIn(toText(source), pattern);
  return {
    found: all ? [...matches] : matches.next().value,
    lack: `Nothing in the text matches /${pattern}/.`,
  };
}

export const extract: Executor<ExtractStep> = {
  run(step, { names }) {
    const { from = "{{ previous }}", all, default: fallback } = step.extract;
    const { found, lack } = look(renderValue(from, names), step.extract);
    const isMissing = found === undefined || (all === true && (found as Json[]).length === 0);
    if (isMissing && fallback !== undefined) return { result: renderValue(fallback, names) };
    if (found === undefined) throw parseFailure(`${lack} Give a "default", or route "parse_error".`);
    return { result: found };
  },
};
