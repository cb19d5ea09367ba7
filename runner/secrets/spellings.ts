/** Finds a credential however a server escapes it. Encoders differ in which signs they escape, so each sign is free. */

const ENTITIES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos" };
/** A run of letters and digits, which no encoder changes, or one other character. */
const PARTS = /[A-Za-z0-9]+|[^]/gu;
const PLAIN = /^[A-Za-z0-9]/;
/** JSON is often held as text in other JSON. */
const JSON_DEPTH = 3;

function inJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

const spellingsOfSign = new Map<string, string[]>();

function spellingsOf(part: string): string[] {
  if (PLAIN.test(part)) return [part];
  const known = spellingsOfSign.get(part);
  if (known) return known;
  const code = part.codePointAt(0) as number;
  const escapes = [(hex: string): string => hex, (hex: string): string => hex.toUpperCase()].flatMap(
    (cased) => {
      const hex = (value: number, digits = 0): string => cased(value.toString(16).padStart(digits, "0"));
      const percent = Array.from(Buffer.from(part), (byte) => `%${hex(byte, 2)}`).join("");
      const units = part.split("").map((unit) => `\\u${hex(unit.charCodeAt(0), 4)}`);
      return [percent, percent.replaceAll("%", "%25"), units.join(""), `&#x${hex(code)};`];
    },
  );
  let level = [part, ...escapes, `&#${code};`, `&#0${code};`];
  if (ENTITIES[part]) level.push(`&${ENTITIES[part]};`);
  if (part === " ") level.push("+");
  const all = new Set(level);
  for (let depth = 0; depth < JSON_DEPTH; depth++) {
    level = level.map(inJson).flatMap((text) => [text, text.replaceAll("/", "\\/")]);
    for (const spelling of level) all.add(spelling);
  }
  spellingsOfSign.set(part, [...all]);
  return [...all];
}

export class SpelledCredential {
  /** The ways to write each part. */
  private readonly parts: string[][];
  /** What every spelling holds. Nearly all text is cleared by looking for this alone. */
  private readonly core: string;
  private readonly openings: Set<number>;
  /** The length of the longest spelling. */
  readonly reach: number;

  constructor(credential: string) {
    const parts = credential.match(PARTS) ?? [];
    this.parts = parts.map(spellingsOf);
    this.openings = new Set(this.parts[0]?.map((way) => way.charCodeAt(0)));
    this.core = parts
      .filter((part) => PLAIN.test(part))
      .reduce((longest, part) => (part.length > longest.length ? part : longest), "");
    this.reach = this.parts.reduce((sum, ways) => sum + Math.max(...ways.map(({ length }) => length)), 0);
  }

  mayBeIn(text: string): boolean {
    return text.includes(this.core);
  }

  replaceIn(text: string, replacement: string): string {
    if (!this.mayBeIn(text)) return text;
    let [replaced, done] = ["", 0];
    for (const start of this.starts(text, 0)) {
      const end = start < done ? undefined : this.follow(text, start).end;
      if (end === undefined) continue;
      replaced += text.slice(done, start) + replacement;
      done = end;
    }
    return replaced + text.slice(done);
  }

  /** Where the text ends in a beginning of the credential; its length if it does not. */
  startOfUnfinished(text: string): number {
    for (const start of this.starts(text, text.length - this.reach))
      if (this.follow(text, start).isUnfinished) return start;
    return text.length;
  }

  private *starts(text: string, from: number): Iterable<number> {
    for (let at = Math.max(0, from); at < text.length; at++)
      if (this.openings.has(text.charCodeAt(at))) yield at;
  }

  /** Tries all spellings side by side, so that no text can make it backtrack. */
  private follow(text: string, start: number): { end?: number; isUnfinished: boolean } {
    let places = [start];
    let isUnfinished = false;
    for (const ways of this.parts) {
      const next: number[] = [];
      for (const at of places)
        for (const way of ways) {
          const end = at + way.length;
          if (end > text.length) isUnfinished ||= way.startsWith(text.slice(at));
          else if (text.startsWith(way, at) && !next.includes(end)) next.push(end);
        }
      if (next.length === 0) return { isUnfinished };
      places = next;
    }
    return { end: Math.max(...places), isUnfinished };
  }
}
