import type { CompletionItemKind } from "vscode-languageserver";

/** A completion, before it is given its place in the text. */
export interface Offer {
  label: string;
  kind: CompletionItemKind;
  detail?: string;
  /** Markdown. */
  help?: string;
  /** Inserted in place of the label. */
  snippet?: string;
  /** The text before the cursor that it replaces, where that is more than a word. */
  replaces?: string;
  /** There is more to choose right after it. */
  continues?: boolean;
}

/** A list of thousands would cost more to send than to compute. The editor asks again as the word grows. */
export const MOST_OFFERS = 200;

/** Keeps the candidates that hold what has been typed, and only then describes them. */
export function narrowed<Candidate>(
  candidates: Candidate[],
  typed: string,
  labelOf: (candidate: Candidate) => string,
): Candidate[] {
  if (candidates.length <= MOST_OFFERS) return candidates;
  const wanted = typed.toLowerCase();
  return candidates
    .filter((candidate) => labelOf(candidate).toLowerCase().includes(wanted))
    .slice(0, MOST_OFFERS);
}
