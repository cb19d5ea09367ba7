/** Renders templates for a request, so that a value stays a value wherever it is put. */
import { asList, isObject, type Json, toText } from "../../language/json.ts";
import { type Names, renderParts, renderText, renderValue } from "../../language/templates/render.ts";
import { compileTemplate, type Inserted } from "../../language/templates/template.ts";
import { Failure } from "../failure.ts";

const XML_ENTITIES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&apos;",
};

function joined(source: string, names: Names, escape: (inserted: Inserted) => string): string {
  return renderParts(source, names)
    .map((part) => (typeof part === "string" ? part : escape(part)))
    .join("");
}

function forUrl({ value, filter }: Inserted): string {
  const text = toText(value);
  return filter === "url_encode" || filter === "cgi_escape"
    ? text.replaceAll("+", "%20")
    : encodeURIComponent(text.toWellFormed());
}

export function renderUrl(source: string, names: Names): string {
  const url = joined(source, names, forUrl);
  const [path = ""] = url.split(/[?#]/);
  if (/(?:^|[/\\])(?:\.|%2e){1,2}(?:[/\\]|$)/i.test(path.replace(/^\.\//, ""))) {
    throw new Failure(
      "invalid_input",
      `The path ${path} has a "." or ".." in it, which would lead somewhere else.`,
    );
  }
  // `/users/{{ id }}` with an empty id would ask for, or delete, all users.
  const filled = joined(source, names, (inserted) => forUrl(inserted) || "\0").split(/[?#]/)[0] ?? "";
  if (/\/\0+(?:\/|$)/.test(filled))
    throw new Failure(
      "invalid_input",
      `A value in the path ${path} is empty, which would lead somewhere else.`,
    );
  return url;
}

/** A list repeats its parameter, and null leaves it out. */
export function parametersOf(values: Record<string, Json>): [string, string][] {
  return Object.entries(values).flatMap(([name, value]) =>
    asList(value).flatMap((item): [string, string][] => (item === null ? [] : [[name, toText(item)]])),
  );
}

/** Between quotes a value is escaped text; anywhere else it is one whole JSON value. */
function renderJsonText(source: string, names: Names): string {
  let isInString = false;
  const pieces = renderParts(source, names).map((part) => {
    if (typeof part === "string") {
      for (const [mark] of part.matchAll(/\\.|"/gs)) if (mark === '"') isInString = !isInString;
      return part;
    }
    if (isInString) return JSON.stringify(toText(part.value)).slice(1, -1);
    return part.filter === "json" || part.filter === "jsonify"
      ? toText(part.value)
      : JSON.stringify(part.value);
  });
  const text = pieces.join("");
  try {
    JSON.parse(text);
  } catch (error) {
    throw new Failure(
      "node_error",
      `The body is not valid JSON: ${(error as Error).message}. Write it as a YAML structure instead.`,
    );
  }
  return text;
}

function forXml({ value, filter }: Inserted): string {
  const text = toText(value);
  return filter?.includes("escape")
    ? text
    : text.replaceAll(/[&<>"']/g, (character) => XML_ENTITIES[character] ?? character);
}

/** `type` is the content type that the author wrote, if any. */
export function renderBody(
  source: Json,
  type: string | undefined,
  names: Names,
): { text: string; type: string } {
  const isForm = /x-www-form-urlencoded/i.test(type ?? "");
  const isJson = /json\s*(?:;|$)/i.test(type ?? "");
  if (typeof source !== "string" || compileTemplate(source).only) {
    const value = renderValue(source, names);
    if (isForm && isObject(value))
      return { text: new URLSearchParams(parametersOf(value)).toString(), type: type ?? "" };
    if (typeof value !== "string") return { text: JSON.stringify(value), type: type ?? "application/json" };
    const isSerialized = typeof source === "string" && /\|\s*json(?:ify)?\b[^|]*$/.test(source);
    if (isSerialized) return { text: value, type: type ?? "application/json" };
    return { text: isJson ? JSON.stringify(value) : value, type: type ?? "text/plain; charset=utf-8" };
  }
  const written = source.replaceAll(/\{%.*?%\}/gs, "");
  if (
    isJson ||
    (type === undefined &&
      /^\s*(?:\{\s*["}]|\[\s*(?:["[\]\d]|\{(?!\{)|\{\{[^}]*\}\}\s*(?:,|\]\s*$)))/.test(written))
  ) {
    return { text: renderJsonText(source, names), type: type ?? "application/json" };
  }
  if (type !== undefined && isForm) return { text: joined(source, names, forUrl), type };
  if (type !== undefined && /xml|html/i.test(type)) return { text: joined(source, names, forXml), type };
  return { text: renderText(source, names), type: type ?? "text/plain; charset=utf-8" };
}
