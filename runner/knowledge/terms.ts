import { stemmer } from "stemmer";

/** Korean has spaces, but joins particles to its words. Japanese's long-vowel mark belongs to no script. */
const SCRIPTS = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"];
const UNSPACED = `[[${SCRIPTS.map((script) => `\\p{sc=${script}}`).join("")}ー]&&[\\p{L}\\p{M}]]`;
const RUNS = new RegExp(`(${UNSPACED}+)|[[\\p{L}\\p{M}\\p{N}]--${UNSPACED}]+`, "gv");
/** Accents, Hebrew and Arabic vowel points, and soft hyphens: people search without them. */
const OPTIONAL_MARKS = /[\u0300-\u036f]|[\u0591-\u05bd]|[\u05c1\u05c2]|[\u064b-\u065f]|[\u00ad\u0640]/gu;
/** Normalizing sorts a run of marks in quadratic time. Unicode's stream-safe format allows 30. */
const SURPLUS_MARKS = /([\p{M}\uff9e\uff9f]{30})[\p{M}\uff9e\uff9f]+/gu;
const PLAIN_LETTERS: Record<string, string> = {
  ß: "ss",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  æ: "ae",
  œ: "oe",
  ς: "σ",
};
const IDEOGRAPH = /\p{sc=Han}|\p{sc=Hangul}/u;
/** What follows tells no two words apart, and the stemmer's time grows faster than a word's length. */
const LONGEST_STEM = 128;

function folded(text: string): string {
  return text
    .replaceAll(SURPLUS_MARKS, "$1")
    .normalize("NFKD")
    .toLowerCase()
    .replaceAll(OPTIONAL_MARKS, "")
    .replaceAll(/[ßøłđıæœς]/g, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .normalize("NFC");
}

/** Words, and where a script marks none, each pair of characters. A term holds only letters, marks and digits. */
export function termsOf(text: string): string[] {
  // The same terms, several times sooner.
  if (!/\P{ASCII}/u.test(text)) return text.toLowerCase().match(/[a-z\d]+/g) ?? [];
  const terms: string[] = [];
  for (const [word, unspaced] of folded(text).matchAll(RUNS)) {
    if (unspaced === undefined) {
      terms.push(word);
      continue;
    }
    let before = "";
    for (const character of unspaced) {
      if (before) terms.push(before + character);
      // One of these can be a word by itself.
      if (IDEOGRAPH.test(character)) terms.push(character);
      before = character;
    }
  }
  return terms;
}

export function mayBeEnglish(term: string): boolean {
  return term.charCodeAt(0) < 0x80;
}

/** By Porter's rules, which are for English. */
export function stemOf(term: string): string {
  const start = term.slice(0, LONGEST_STEM);
  return mayBeEnglish(start) ? stemmer(start) : start;
}
