import { CompletionItemKind } from "vscode-languageserver";
import { toText, valueAt } from "../../../language/json.ts";
import { tableNamed } from "../../../language/project/tables.ts";
import { fieldsIn } from "../../../language/table.ts";
import type { Path } from "../../../language/yaml/tree.ts";
import { plain } from "../help.ts";
import type { Offer } from "./offer.ts";
import type { Situation } from "./values.ts";

/** The keys of a ModelOp step's `payload` or `filters`, if `path` leads to either. */
export function tableFieldOffers({ probe: { document }, project }: Situation, path: Path): Offer[] {
  if (path.at(-2) !== "record" || (path.at(-1) !== "payload" && path.at(-1) !== "filters")) return [];
  const table = tableNamed(
    toText(valueAt(document.value, [...path.slice(0, -1), "model"])),
    document,
    project,
  );
  return (table ? fieldsIn(table) : []).map(({ name, type, required, description = "" }) => ({
    label: name,
    kind: CompletionItemKind.Field,
    detail: required ? `${type}, required` : type,
    help: plain(description),
  }));
}
