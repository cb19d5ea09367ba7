import {
  type CompletionItem,
  type CompletionList,
  InsertTextFormat,
  InsertTextMode,
  type Range,
} from "vscode-languageserver";
import * as z from "zod";
import { formsOf, freeKeyOf, keysOf, roleIn } from "../../../language/schema/walk.ts";
import { lineBreakOf, writeScalar } from "../../../language/yaml/edits.ts";
import { lineStart } from "../../../language/yaml/lines.ts";
import { locate, type Path } from "../../../language/yaml/tree.ts";
import { isStepPath, schemaAtPath } from "../../cursor.ts";
import { rangeOf } from "../../places.ts";
import type { Opened } from "../../workspace.ts";
import { keyOffers, stepSnippets } from "./keys.ts";
import { MOST_OFFERS, type Offer } from "./offer.ts";
import { probe } from "./probe.ts";
import { templateOffers } from "./templates.ts";
import { fieldOffers, type Situation, valueOffers } from "./values.ts";

export interface ClientAbilities {
  snippets: boolean;
  /** The editor has VS Code's command for opening the list again. */
  retriggers: boolean;
}

function fieldKeys(situation: Situation, path: Path): Offer[] {
  return fieldOffers(situation, path).map((offer) =>
    situation.probe.needsColon ? { ...offer, snippet: `${writeScalar(offer.label)}: ` } : offer,
  );
}

function offersFor(situation: Situation): Offer[] {
  const { document, located, isOnKey } = situation.probe;
  const path = isOnKey ? located.path.slice(0, -1) : located.path;
  const schema = schemaAtPath(document, path);
  const role = schema && roleIn(schema);
  // A mapping of templates has keys to offer, though one template may stand for it all.
  const hasKeys = isOnKey && schema !== undefined && freeKeyOf(schema) !== undefined;
  if (!hasKeys && (role === "template" || role === "condition" || role === "expression"))
    return isOnKey ? fieldKeys(situation, path) : templateOffers(situation, role);
  if (situation.probe.needsDash) return isStepPath(document, path) ? stepSnippets(situation, "- ") : [];
  if (!isOnKey) return valueOffers(situation, path);

  const isInFlow = locate(document.yaml.root, path).node.flow === true;
  if (
    path.length === 0 ||
    role === "step" ||
    (schema && (freeKeyOf(schema) || Object.keys(keysOf(schema)).length > 0))
  )
    return keyOffers(situation, path, isInFlow);
  const [form] = schema ? formsOf(schema) : [];
  if (form instanceof z.ZodArray)
    return roleIn(form.element as z.ZodType) === "step" ? stepSnippets(situation, "- ") : [];
  // A lone word was taken for a key, but only a value can stand here.
  const fields = fieldKeys(situation, path);
  return fields.length > 0 ? fields : valueOffers(situation, path);
}

/** For an editor without snippets: each placeholder becomes its default, and the lines get their indentation. */
function plainText(snippet: string, newLine: string): string {
  return snippet
    .replaceAll(/\$\{\d+\|([^,|]*)[^}]*\}|\$\{\d+:((?:\\.|[^}])*)\}|\$\d+/g, "$1$2")
    .replaceAll(/\\([$}\\])/g, "$1")
    .replaceAll("\n", newLine);
}

function itemOf(
  offer: Offer,
  index: number,
  range: Range,
  newLine: string,
  client: ClientAbilities,
): CompletionItem {
  const { label, kind, detail, help, snippet, continues } = offer;
  const isSnippet = snippet !== undefined && client.snippets;
  return {
    label,
    kind,
    detail,
    documentation: help ? { kind: "markdown", value: help } : undefined,
    sortText: String(index).padStart(4, "0"),
    textEdit: {
      range,
      newText: isSnippet ? snippet : snippet === undefined ? label : plainText(snippet, newLine),
    },
    insertTextFormat: isSnippet ? InsertTextFormat.Snippet : undefined,
    insertTextMode:
      snippet === undefined ? undefined : isSnippet ? InsertTextMode.adjustIndentation : InsertTextMode.asIs,
    command:
      continues && client.retriggers
        ? { title: "Suggest", command: "editor.action.triggerSuggest" }
        : undefined,
  };
}

export function complete({ file, project }: Opened, offset: number, client: ClientAbilities): CompletionList {
  const lineHead = file.text.slice(lineStart(file.text, offset), offset);
  const typed = /(?:[\p{L}\p{N}_][\p{L}\p{N}_-]*)?$/u.exec(lineHead.slice(-200))?.[0] ?? "";
  // Right after a dash or a colon a choice would need a space before it; the list opens once that is typed.
  const found = /^\s*-$|^\s*(?:- +)?[\w-]+:$/.test(lineHead) ? undefined : probe(file, offset);
  const offers = found ? offersFor({ probe: found, project, lineHead, typed }) : [];
  // A word that the cursor is inside is replaced whole, but one that merely follows it stays.
  const rest =
    typed === "" ? "" : (/^[\p{L}\p{N}_-]*/u.exec(file.text.slice(offset, offset + 200))?.[0] ?? "");
  const rangeFor = ({ replaces = typed }: Offer): Range =>
    rangeOf(file, { start: offset - replaces.length, end: offset + rest.length });
  const newLine = lineBreakOf(file.text) + (/^ */.exec(lineHead)?.[0] ?? "");
  return {
    isIncomplete: offers.length >= MOST_OFFERS,
    items: offers.map((offer, index) => itemOf(offer, index, rangeFor(offer), newLine, client)),
  };
}
