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

/** The faults that each text has by itself, whatever is around it. */
export function checkUses(uses: readonly Use[]): Finding[] {
  return uses.flatMap((use): Finding | [] => {
    const fault = compiledOf(use)?.fault;
    if (fault) return { ...fault, path: use.path };
    const message = use.role === "regex" ? regexFault(use.text) : undefined;
    return message === undefined ? [] : { code: "invalid-regex", message, path: use.path };
  });
}
