import { isObject, type Json } from "../../language/json.ts";
import { MASK } from "../../protocol/events.ts";
import { hiddenInText, parsed } from "../secrets/hidden.ts";
import type { Masker } from "../secrets/mask.ts";

/** A checkout may have changed the line endings of a prompt's file, which also reach JSON bodies and URLs. */
const CARRIAGE_RETURN = /\r(?=\n)|\\r(?=\\n)|%0D(?=%0A)/g;
const JSON_STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
/** In valid JSON: a key with its text, any other text, or a number. */
const JSON_LITERAL = new RegExp(
  String.raw`(${JSON_STRING})(\s*:\s*)(${JSON_STRING})|${JSON_STRING}|-?\d[\d.eE+-]*`,
  "g",
);

function mapTexts(value: Json, change: (text: string) => string): Json {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapTexts(item, change)]));
}

/** A request as it is saved and compared. */
export function maskedRequest(request: Json, masker: Masker): Json {
  const plain = mapTexts(request, (text) =>
    text.replaceAll(CARRIAGE_RETURN, "").replaceAll(encodeURIComponent(MASK), MASK),
  );
  return masker.value(plain);
}

/** JSON that is held as text is masked as a structure, since a replay has to parse it. */
export function maskedResponse(response: Json, masker: Masker): Json {
  if (Array.isArray(response)) return response.map((item) => maskedResponse(item, masker));
  if (isObject(response)) {
    const entries = Object.entries(response).map(([key, item]): [string, Json] => {
      const isStructured = typeof item === "object" || (typeof item === "string" && parsed(item));
      return isStructured
        ? [masker.text(key), maskedResponse(item, masker)]
        : (Object.entries(masker.value({ [key]: item }))[0] as [string, Json]);
    });
    return Object.fromEntries(entries);
  }
  if (typeof response !== "string" || parsed(response) === undefined) return masker.value(response);
  return maskedJsonText(response, masker);
}

/** Changes only what it hides: the layout goes on into later requests, and long integers keep their digits. */
function maskedJsonText(json: string, masker: Masker): string {
  const rewritten = (literal: string, masked: Json): string => {
    if (masked === JSON.parse(literal)) return literal;
    const inPlace = masker.text(literal);
    const keepsEscapes = (parsed(`[${inPlace}]`) as Json[] | undefined)?.[0] === masked;
    return keepsEscapes ? inPlace : JSON.stringify(masked);
  };
  return json.replace(JSON_LITERAL, (literal, key?: string, colon?: string, value?: string) => {
    if (key === undefined || value === undefined)
      return rewritten(literal, maskedResponse(JSON.parse(literal) as Json, masker));
    const pair = maskedResponse(JSON.parse(`{${literal}}`) as Json, masker) as Record<string, Json>;
    const [maskedKey, maskedValue] = Object.entries(pair)[0] as [string, Json];
    return `${rewritten(key, maskedKey)}${colon}${rewritten(value, maskedValue)}`;
  });
}

/**
 * What was masked may be anything, on either side. A replay does not know the credentials that the recording knew,
 * and it sends a mask on in place of an answer's short token, which the recorded request shows.
 */
export function fitsMasked(masked: Json | undefined, value: Json | undefined): boolean {
  if (masked === value || masked === MASK) return true;
  if (typeof masked === "object" && typeof value === "object" && masked && value) {
    const [these, those] = [Object.entries(masked), new Map(Object.entries(value))];
    return (
      Array.isArray(masked) === Array.isArray(value) &&
      these.length === those.size &&
      these.every(([key, item]) => those.has(key) && fitsMasked(item, those.get(key)))
    );
  }
  if (typeof masked !== "string" || typeof value !== "string") return false;
  return textFits(masked, value) || textFits(value, masked);
}

function textFits(masked: string, value: string): boolean {
  const hidden = hiddenInText(value, masked).values();
  return masked.replaceAll(MASK, () => hidden.next().value ?? "") === value;
}
