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
}

export function compiledOf({ role, text }: Use): Compiled | undefined {
  if (role === "template") return hasTemplate(text) ? compileTemplate(text) : undefined;
  if (role === "condition") return compileCondition(text);
  return role === "expression" ? compileExpression(text) : undefined;
}

export function readsIn(uses: readonly Use[]): PlacedRead[] {
  return uses.flatMap(
    (use) => compiledOf(use)?.reads.map((read) => ({ ...read, path: use.path, text: use.text })) ?? [],
  );
}

/** The faults that each text has by itself, whatever is around it. */
export function checkUses(uses: readonly Use[]): Finding[] {
  return uses.flatMap((use): Finding | [] => {
    const fault = compiledOf(use)?.fault;
    if (fault) return { ...fault, path: use.path };
    const message = use.role === "regex" ? regexFault(use.text) : undefined;
    return message === undefined ? [] : { code: "invalid-regex", message, path: use.path };
  });
}
