import { type DocumentSymbol, type SymbolInformation, SymbolKind } from "vscode-languageserver";
import { valueAt } from "../../language/json.ts";
import type { Document } from "../../language/project/document.ts";
import { kindOf } from "../../language/steps/registry.ts";
import { contentEnd } from "../../language/yaml/edits.ts";
import { childOf, type Located, locate, locateRoot } from "../../language/yaml/tree.ts";
import { rangeOf, uriOf } from "../places.ts";
import type { Opened } from "../workspace.ts";
import { itemsOf } from "./outline.ts";
import { stepAt } from "../cursor.ts";

const MOST_RESULTS = 500;

/** The name must lie inside the whole, which one that an alias brings does not. */
function rangesOf(
  { file }: Document,
  whole: Located,
  name: Located | undefined,
): Pick<DocumentSymbol, "range" | "selectionRange"> {
  const span = { start: whole.start, end: contentEnd(file.text, whole) };
  const isInside = name && name.start >= span.start && name.end <= span.end;
  const range = rangeOf(file, span);
  return { range, selectionRange: isInside ? rangeOf(file, name) : { start: range.start, end: range.start } };
}

function itemSymbols(document: Document, items: Located[]): DocumentSymbol[] {
  return items.flatMap((item): DocumentSymbol | [] => {
    const id = valueAt(item.node.value, ["id"]);
    if (typeof id !== "string" || id.trim() === "") return [];
    const inline = stepAt(document, item.path)?.body?.nodes.map(({ path }) =>
      locate(document.yaml.root, path),
    );
    return {
      name: id,
      detail: kindOf(item.node.value),
      kind: document.kind === "Tests" ? SymbolKind.Method : SymbolKind.Function,
      ...rangesOf(document, item, childOf(item, "id")),
      ...(inline && { children: itemSymbols(document, inline) }),
    };
  });
}

function withDescendants(symbol: DocumentSymbol): DocumentSymbol[] {
  return [symbol, ...(symbol.children ?? []).flatMap(withDescendants)];
}

export function documentSymbols({ file }: Opened): DocumentSymbol[] {
  return file.documents.map((document) => {
    const { kind = "Document", name, yaml } = document;
    const isTests = kind === "Tests";
    const children = itemSymbols(document, itemsOf(document, isTests ? "cases" : "steps"));
    const ranges = rangesOf(
      document,
      locateRoot(yaml.root),
      name === "" ? undefined : locate(yaml.root, ["metadata", "name"]),
    );
    return {
      name: name.trim() || kind,
      detail: kind,
      kind: kind === "Workflow" ? SymbolKind.Class : isTests ? SymbolKind.Module : SymbolKind.Object,
      ...ranges,
      children,
    };
  });
}

/** The query's letters must appear in order, which is what editors then rank by. */
function matches(query: string, name: string): boolean {
  let at = 0;
  for (const letter of name.toLowerCase()) if (query.startsWith(letter, at)) at += letter.length;
  return at >= query.length;
}

export function workspaceSymbols(files: Iterable<Opened>, query: string): SymbolInformation[] {
  const wanted = query.toLowerCase();
  const found: SymbolInformation[] = [];
  for (const opened of files) {
    if (found.length >= MOST_RESULTS) break;
    const uri = uriOf(opened.file.path);
    for (const parent of documentSymbols(opened)) {
      for (const { name, kind, selectionRange } of withDescendants(parent)) {
        const containerName = selectionRange === parent.selectionRange ? parent.detail : parent.name;
        if (matches(wanted, name))
          found.push({ name, kind, containerName, location: { uri, range: selectionRange } });
      }
    }
  }
  return found;
}
