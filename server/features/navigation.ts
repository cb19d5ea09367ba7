import type { Location, Range } from "vscode-languageserver";
import { keyOf, locationOf, rangeOf } from "../places.ts";
import type { Opened } from "../workspace.ts";
import { scriptReads } from "./script-reads.ts";
import { type Occurrence, occurrenceIn, occurrencesOf, spanOf } from "./symbols.ts";

function locations(opened: Opened, offset: number, keep: (occurrence: Occurrence) => boolean): Location[] {
  const symbol = occurrenceIn(opened, offset)?.symbol;
  const occurrences = symbol ? occurrencesOf(symbol, opened.project).occurrences : [];
  return occurrences.filter(keep).map(({ document, span }) => locationOf(document.file, span));
}

export function definitions(opened: Opened, offset: number): Location[] {
  return locations(opened, offset, ({ declares }) => declares === true);
}

export function references(opened: Opened, offset: number, includeDeclaration: boolean): Location[] {
  return locations(opened, offset, ({ declares }) => includeDeclaration || !declares);
}

/** With the places in scripts, some of which are in other files. */
export async function allReferences(
  opened: Opened,
  offset: number,
  includeDeclaration: boolean,
): Promise<Location[]> {
  const symbol = occurrenceIn(opened, offset)?.symbol;
  const certain = references(opened, offset, includeDeclaration);
  const likely = symbol ? await scriptReads(symbol, opened.project) : [];
  const all = [...certain, ...likely.map(({ location }) => location)];
  return [...new Map(all.map((location) => [keyOf(location), location])).values()];
}

export function symbolRange(opened: Opened, offset: number): Range | null {
  const occurrence = occurrenceIn(opened, offset);
  return occurrence ? rangeOf(opened.file, spanOf(occurrence)) : null;
}
