import type { Span } from "./problems.ts";

export interface Variable extends Span {
  name: string;
  fallback?: string;
}

const VARIABLE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

export function variablesIn(text: string): Variable[] {
  return Array.from(text.matchAll(VARIABLE), (found) => ({
    name: found[1] ?? "",
    fallback: found[2],
    start: found.index,
    end: found.index + found[0].length,
  }));
}

/** One pass: a value that holds `${…}` itself stays as it is. */
export function expandVariables(
  text: string,
  valueOf: (name: string, fallback: string | undefined) => string,
): string {
  return text.replaceAll(VARIABLE, (_whole, name: string, fallback: string | undefined) =>
    valueOf(name, fallback),
  );
}

/** Words such as "shop api-key" as the name of a variable. */
export function variableName(words: string): string {
  return words
    .toUpperCase()
    .replaceAll(/\W+/g, "_")
    .replace(/^(?=\d)/, "_");
}
