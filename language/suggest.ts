import { distance } from "fastest-levenshtein";
import { partitionPoint } from "./search.ts";

function sortedLetters(word: string): string {
  return word.split("").sort().join("");
}

/** The candidate that `word` is probably a slip for. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  const typed = word.toLowerCase();
  const allowed = typed.length < 3 ? 0 : Math.min(3, Math.max(1, Math.floor(typed.length / 3)));
  let best: string | undefined;
  let least = allowed + 1;
  for (const candidate of candidates) {
    if (candidate === word || Math.abs(candidate.length - typed.length) > allowed) continue;
    const known = candidate.toLowerCase();
    let edits = distance(typed, known);
    // Swapping two letters is one slip, although it takes two edits.
    if (edits === 2 && sortedLetters(typed) === sortedLetters(known)) edits = 1;
    if (edits < least) [best, least] = [candidate, edits];
  }
  return best;
}

const NEIGHBOURS = 20;

function reversed(word: string): string {
  return word.split("").reverse().join("");
}

function neighboursOf(word: string, sorted: string[]): string[] {
  const at = partitionPoint(sorted, (other) => other < word);
  return sorted.slice(Math.max(0, at - NEIGHBOURS), at + NEIGHBOURS);
}

/**
 * Picks the candidates worth comparing with a word, so that many slips among many names cost linear time.
 * A slip leaves a word's start or its end intact, so the word sorts near the right one from one of them.
 */
export function shortlister(candidates: string[]): (word: string) => string[] {
  if (candidates.length <= NEIGHBOURS * 10) return () => candidates;
  const [byStart, byEnd] = [candidates.toSorted(), candidates.map(reversed).sort()];
  return (word) => [...neighboursOf(word, byStart), ...neighboursOf(reversed(word), byEnd).map(reversed)];
}

/** `name`, else the first of `name_2`, `name_3`, … that is not taken. */
export function freeName(name: string, taken: { has(name: string): boolean }): string {
  let free = name;
  for (let number = 2; taken.has(free); number++) free = `${name}_${number}`;
  return free;
}

export function quoteAll(words: readonly unknown[], most = 12): string {
  const shown = words.slice(0, most).map((word) => JSON.stringify(word));
  return shown.join(", ") + (words.length > most ? ", …" : "");
}

/** Ends a message about an unknown word with the likely one, which is also the quick fix. */
export function didYouMean(
  complaint: string,
  word: string,
  candidates: Iterable<string>,
  otherwise = "",
): { message: string; replacement?: string } {
  const replacement = closest(word, candidates);
  if (replacement === undefined) return { message: `${complaint} ${otherwise}`.trimEnd() };
  return { message: `${complaint} Did you mean "${replacement}"?`, replacement };
}
