import { resultName } from "../names.ts";
import type { Finding } from "../problems.ts";
import { compileCondition, compileExpression } from "../templates/condition.ts";
import type { Read } from "../templates/reads.ts";
import { regexFault } from "../templates/regex.ts";
import { type Compiled, compileTemplate, hasTemplate } from "../templates/template.ts";
import type { Path } from "../yaml/tree.ts";
import type { Use } from "./walk.ts";

/** A read, and the text value that it stands in. */
export interface PlacedRead extends Read {
  path: Path;
  text: string;
  /** The name that it depends on, as the data flow knows it. */
  name: string;
}

export function compiledOf({ role, text }: Use): Compiled | undefined {
  if (role === "template") return hasTemplate(text) ? compileTemplate(text) : undefined;
  if (role === "condition") return compileCondition(text);
  return role === "expression" ? compileExpression(text) : undefined;
}

function nameOf({ segments: [name, field] }: Read): string {
  return name.key === "steps" && field ? resultName(String(field.key)) : String(name.key);
}

export function readsIn(uses: readonly Use[]): PlacedRead[] {
  return uses.flatMap(
    (use) =>
      compiledOf(use)?.reads.map((read) => ({
        ...read,
        path: use.path,
        text: use.text,
        name: nameOf(read),
      })) ?? [],
  );
}

const SPREAD_BRACES = /\{ \{( [\p{L}_][\p{L}\p{N}_.-]*(?: \|[^{}\n]*)? )\} \}/gu;

/** Only built-in names count, since a prompt may well show code or JSON. */
const SINGLE_BRACES = /\$?(?<!\{ ?)\{((?:input|previous|steps\.[\w-]+)(?:\.[\w-]+)*)\}/g;

/** Python's and JavaScript's placeholders would be sent as they stand. */
function checkSingleBraces({ text, path }: Use): Finding[] {
  return Array.from(text.matchAll(SINGLE_BRACES), ({ 0: whole, 1: name = "", index }) => ({
    code: "single-braces",
    path,
    within: { start: index, end: index + whole.length },
    message: `${whole} is sent as it stands. To insert the value, write "{{ ${name} }}".`,
    // At the start of a value without quotes, the new braces would make a mapping.
    replacement: index > 0 ? `{{ ${name} }}` : undefined,
  }));
}

/** A formatter spreads the braces of a template that has no quotes, and adding the quotes does not mend them. */
function checkSpreadBraces({ text, path }: Use): Finding[] {
  return Array.from(text.matchAll(SPREAD_BRACES), ({ 0: whole, 1: inner = "", index }) => ({
    code: "spread-braces",
    path,
    within: { start: index, end: index + whole.length },
    message:
      'With spaces between its braces, this is sent as it stands. To insert the value, write "{{ … }}".',
    replacement: `{{${inner}}}`,
  }));
}

/** The faults that each text has by itself, whatever is around it. */
export function checkUses(uses: readonly Use[]): Finding[] {
  return uses.flatMap((use): Finding | Finding[] => {
    const fault = compiledOf(use)?.fault;
    if (fault) return { ...fault, path: use.path };
    if (use.role === "template")
      return /\{%-?\s*raw\b/.test(use.text) ? [] : [...checkSpreadBraces(use), ...checkSingleBraces(use)];
    const message = use.role === "regex" ? regexFault(use.text) : undefined;
    return message === undefined ? [] : { code: "invalid-regex", message, path: use.path };
  });
}
