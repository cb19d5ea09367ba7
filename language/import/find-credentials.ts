/** Where credentials lie in a setting's text: an address, a connection string, JSON or a command line. */
import type { Span } from "../problems.ts";
import { variablesIn } from "../variables.ts";

/** Whether the text has a vendor's token or a private key. The masker knows their shapes. */
export type TokenTest = (text: string) => boolean;

export interface Found extends Span {
  /** What the source calls it. */
  label: string;
}

const SECRET_NAME =
  /auth(?!ors?(?![a-z]))|cookie|credential|passw|passphrase|pwd|secret|token|signature|(?:api|access|private|[^a-z]|^)(?:key|sig|pat|pass)[\d_-]*$/i;
const HARMLESS_NAME = /^no-|max[\w-]{0,12}tokens$/i;

/** `--name `, `name=`, `name: `, `"name":` and `Name:`. A bare `name:` is a host or an image. */
const LABEL = /(?<=^|[\s"'=?&;,{])(?:--?(\w[\w-]*) +(?!-)|([\w.-]+)(?:=|: +|["']: *)|([A-Z][\w-]*):)/g;
const VALUE = /"([^"]+)"|'([^']+)'|((?:(?:Bearer|Basic|Token) )?(?:\$\{[^}]*\}|[^\s"'&;#])+)/diy;
/** A password may hold an `@`. On the web, a user without one is a token. */
const USER = /:\/\/(?:\$\{[^}]*\}|[^\s:/@])*:([^\s/?]+)@|https?:\/\/([^\s:/?@]+)@/dgi;

/** Whether a header, variable, parameter or option of this name is taken to hold a credential. */
export function isSecretName(name: string): boolean {
  const words = name.replaceAll(/(?<=[a-z])(?=[A-Z])/g, "_");
  return (SECRET_NAME.test(name) || SECRET_NAME.test(words)) && !HARMLESS_NAME.test(name);
}

function captured(match: RegExpExecArray | null, label: string): Found[] {
  const span = match?.indices?.slice(1).find(Boolean);
  return span ? [{ start: span[0], end: span[1], label }] : [];
}

function labelled(text: string): Found[] {
  return [...text.matchAll(LABEL)].flatMap((match) => {
    const label = (match[1] ?? match[2] ?? match[3] ?? "").replace(/^-+/, "");
    if (!isSecretName(label)) return [];
    VALUE.lastIndex = match.index + match[0].length;
    return captured(VALUE.exec(text), label);
  });
}

function shaped(text: string, holdsToken: TokenTest): Found[] {
  if (!holdsToken(text)) return [];
  const words = [...text.matchAll(/[\w.-]+/g)].filter(([word]) => holdsToken(word));
  const spans = words.map(({ 0: word, index }) => ({ start: index, end: index + word.length }));
  // A private key is more than a word.
  return (spans.length > 0 ? spans : [{ start: 0, end: text.length }]).map((span) => ({
    ...span,
    label: "token",
  }));
}

/** In order, and apart. References do not nest, so one whose fallback has a credential counts as a whole. */
export function credentialsIn(text: string, holdsToken: TokenTest): Found[] {
  const references = variablesIn(text).filter(({ fallback }) => fallback);
  const all = [
    ...[...text.matchAll(USER)].flatMap((match) => captured(match, "password")),
    ...labelled(text),
    ...shaped(text, holdsToken),
    ...references
      .filter(({ name, fallback = "" }) => isSecretName(name) || labelled(fallback).length > 0)
      .map(({ name, start, end }) => ({ start, end, label: name })),
  ].map((one) => {
    const { start, end } =
      references.find((around) => around.start < one.start && one.start < around.end) ?? one;
    return { start, end, label: one.label };
  });
  const apart: Found[] = [];
  for (const one of all.sort((first, second) => first.start - second.start)) {
    const last = apart.at(-1);
    if (last && one.start < last.end) last.end = Math.max(last.end, one.end);
    else apart.push(one);
  }
  return apart;
}
