import { freeName } from "../suggest.ts";
import { definitionOf, type StepKind } from "./registry.ts";

/** The lines of a new step, in snippet syntax, with ids that are not taken. */
export function stepSnippet(kind: StepKind, taken: { has(id: string): boolean }): string[] {
  const id = freeName(kind.replaceAll(/(?<=[a-z])[A-Z]/g, "_$&").toLowerCase(), taken);
  return [`id: \${1:${id}}`, `kind: ${kind}`, ...definitionOf(kind).snippet].map((line) =>
    line.replace(":inner}", `:${freeName(`${id}_step`, taken)}}`),
  );
}

/** A snippet with each placeholder left as it is offered. */
export function withDefaults(snippet: string): string {
  return snippet.replaceAll(
    /\$\{\d+(?::((?:\\.|[^\\}])*)|\|([^,|]*)[^}]*)\}/g,
    (_, text?: string, choice?: string) => text?.replaceAll(/\\(.)/g, "$1") ?? choice ?? "",
  );
}
