/** At most `length` UTF-16 units of it, then "…". It never leaves half of a character, such as an emoji. */
export function shortened(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).replace(/[\uD800-\uDBFF]$/, "")}…` : text;
}

/** It drops the word that the cut falls in, which could be part of a credential that masking would then miss. */
export function shortenedToWords(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).replace(/\S*$/, "")}…` : text;
}
