import { MASK } from "./events.ts";

export { MASK };

const TOKEN = "[A-Za-z0-9_-]";
const PREFIXES = [
  "sk-",
  "sk_live_",
  "rk_live_",
  "ghp_",
  "gho_",
  "ghs_",
  "ghu_",
  "github_pat_",
  "glpat-",
  "xoxb-",
  "xoxp-",
  "hf_",
  "AIza",
];
const LABELS = [
  "api_key",
  "api-key",
  "apikey",
  "access_key",
  "secret_key",
  "secret",
  "password",
  "passwd",
  "token",
];
const KEY_BLOCK = "-----BEGIN ";

// A token may also follow an escaped line break, in JSON that is held as text.
const BOUNDARY = String.raw`(?<![A-Za-z0-9](?<!\\[nrt]))`;

/** Tokens that are known by their look. Where there is a group, it is a label that stays. */
const SHAPES = [
  new RegExp(
    String.raw`${BOUNDARY}(?:(?:${PREFIXES.join("|")})${TOKEN}{12,}|A[KS]IA[A-Z0-9]{16}|(?<![_-])eyJ${TOKEN}{8,}\.${TOKEN}{8,}\.${TOKEN}*)()`,
    "g",
  ),
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[A-Za-z0-9+/=\s\\]*(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?()/g,
  new RegExp(String.raw`${BOUNDARY}(bearer )(?=[\w.~+/-]{0,40}[\d_.-]\w|\w{20})[\w.~+/=-]{8,}`, "gi"),
  new RegExp(String.raw`((?:${LABELS.join("|")})\\?["']? ?[:=] ?\\?["']?)(?!\[masked)[^\s"'\\&,;]{6,}`, "gi"),
  /(:\/\/[^\s:/@]{1,100}:)[^\s/@]{1,200}(?=@)/g,
];

const MAY_HOLD_SHAPE = new RegExp(
  [...PREFIXES, ...LABELS, "A[KS]IA", "eyJ", KEY_BLOCK, "bearer ", "://"].join("|"),
  "i",
);
const SECRET_KEY = new RegExp(`(?:${LABELS.join("|")}|authorization|cookie)$`, "i");

export function maskShapes(text: string): string {
  return MAY_HOLD_SHAPE.test(text)
    ? SHAPES.reduce((masked, shape) => masked.replace(shape, `$1${MASK}`), text)
    : text;
}

/** By the shapes that leave no doubt: a vendor's token, or a private key. */
export function holdsToken(text: string): boolean {
  return SHAPES.slice(0, 2).some((shape) => text.search(shape) !== -1);
}

/** Whether the text under this key of an object is taken for a credential. */
export function isSecretKey(key: string): boolean {
  return SECRET_KEY.test(key);
}

/** How the shapes begin, in lower case. */
export const SHAPE_OPENINGS = [
  ...PREFIXES,
  ...LABELS,
  "akia",
  "asia",
  "eyj",
  KEY_BLOCK,
  "bearer ",
  "://",
].map((opening) => opening.toLowerCase());

/** Matches a shape that has begun and that runs on to the end of the text. */
export const UNFINISHED_SHAPE = new RegExp(
  String.raw`(?:(?:${LABELS.join("|")})\\?["']? ?(?:[:=] ?\S*)?|(?:${[...PREFIXES, "A[KS]IA", "eyJ", "bearer "].join("|")})\S*|://[^\s/@]{0,301}|${KEY_BLOCK}[\w+/=\s\\-]*)$`,
  "i",
);
