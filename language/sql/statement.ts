/** Reads just enough of SQL to tell where a value stands, and what a statement begins with. */

export const DIALECTS = ["sqlite", "postgresql", "mysql"] as const;
export type Dialect = (typeof DIALECTS)[number];

/** Stands in a statement's text where a value goes. */
export const HOLE = "\0";

const BLOCK_COMMENT = String.raw`/\*[^]*?(?:\*/|$)`;
const plainlyQuoted = (mark: string): string => `${mark}[^${mark}]*${mark}?`;
const quotedWithEscapes = (mark: string): string => String.raw`${mark}(?:\\[^]|[^${mark}\\])*${mark}?`;
const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"), "g");

/** Comments, quoted text and quoted names. */
const OPAQUE: Record<Dialect, RegExp> = {
  sqlite: anyOf("--[^\n]*", BLOCK_COMMENT, ...["'", '"', "`"].map(plainlyQuoted), String.raw`\[[^\]]*\]`),
  postgresql: anyOf(
    "--[^\n]*",
    BLOCK_COMMENT,
    String.raw`\b[eE](?:${quotedWithEscapes("'")})+`,
    ...["'", '"'].map(plainlyQuoted),
    String.raw`(?<![\w$])(\$(?:[A-Za-z_]\w*)?\$)[^]*?(?:\1|$)`,
  ),
  mysql: anyOf(
    String.raw`(?:--(?=\s)|#)[^\n]*`,
    BLOCK_COMMENT,
    ...["'", '"'].map(quotedWithEscapes),
    plainlyQuoted("`"),
  ),
};

/** The text at the same offsets, with comments as spaces and all that is quoted as `'`. */
export function skeletonOf(text: string, dialect: Dialect): string {
  return text.replaceAll(OPAQUE[dialect], (found) => (/^[-/#]/.test(found) ? " " : "'").repeat(found.length));
}

/** The first word of each statement, in lower case. */
export function verbsOf(text: string, dialect: Dialect): string[] {
  return skeletonOf(text, dialect)
    .split(";")
    .filter((statement) => statement.trim() !== "")
    .map((statement) => /\w+/.exec(statement)?.[0].toLowerCase() ?? "");
}

const BEFORE_A_NAME = [
  /\b(?:join|into|update|table|as)\s*$|\.$/i,
  /(?<!\bdistinct\s+|\b(?:extract|substring|trim|overlay)\s*\([^()]*)\bfrom\s*$/i,
  /\b(?:order|group)\s+by\s+(?:[\w.']+(?:\s+(?:asc|desc))?\s*,\s*)*$/i,
  /\w$/,
];

/** Enough for a list of columns, while a statement with thousands of values still costs linear time. */
const LOOK_BACK = 300;

export function textBefore(skeleton: string, at: number): string {
  return skeleton.slice(Math.max(0, at - LOOK_BACK), at);
}

/** Why the hole from `start` to `end` cannot be a bound parameter, if it cannot. */
export function holeFault(skeleton: string, start: number, end: number): string | undefined {
  if (skeleton[start] === " ") return "A value in a comment would never be used. Remove it, or move it out.";
  if (skeleton[start] === "'")
    return `A value is bound as a parameter, so it takes no quotes. Remove them; for LIKE, write {{ value | prepend: "%" | append: "%" }}.`;
  const before = textBefore(skeleton, start);
  const isName =
    before.trim() === "" ||
    /[\w.]/.test(skeleton[end] ?? "") ||
    BEFORE_A_NAME.some((form) => form.test(before));
  return isName
    ? "A value is bound as a parameter, so it cannot be a table, a column or a piece of SQL. Write the choices out with {% if %} or {% case %}."
    : undefined;
}

const OWN_PARAMETER: Record<Dialect, RegExp> = {
  sqlite: /\?\d*|(?<![\w$])[:@$]\w+/,
  postgresql: /(?<![\w$])\$\d+/,
  mysql: /\?/,
};

/** A placeholder of the database's own would get no value, or another's. */
export function placeholderFault(skeleton: string, dialect: Dialect): string | undefined {
  const [found] = OWN_PARAMETER[dialect].exec(skeleton) ?? [];
  return found && `"${found}" gets no value. Write {{ name }} in its place.`;
}
