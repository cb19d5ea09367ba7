import { distance } from "fastest-levenshtein";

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
