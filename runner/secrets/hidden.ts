/** Works out what was masked, from a value and its masked twin. */
import type { Json } from "../../language/json.ts";
import { MASK } from "../../protocol/events.ts";

/** The structure that a text holds as JSON, if it does. */
export function parsed(text: string): Json | undefined {
  try {
    return /^\s*[[{]/.test(text) ? (JSON.parse(text) as Json) : undefined;
  } catch {
    return undefined;
  }
}

export function hiddenInText(value: string, masked: string): string[] {
  const [first = "", ...rest] = masked.split(MASK);
  let at = first.length;
  return rest.map((kept, index) => {
    const end = index === rest.length - 1 ? value.length - kept.length : value.indexOf(kept, at + 1);
    const hidden = value.slice(at, Math.max(at, end));
    at = end + kept.length;
    return hidden;
  });
}

/** What masking took out of a value. A token that one answer gave may travel on where nothing marks it as one. */
export function hiddenIn(value: Json | undefined, masked: Json | undefined): string[] {
  if (value === masked) return [];
  if (typeof value === "object" && typeof masked === "object" && value && masked) {
    const others = Object.values(masked);
    return Object.values(value).flatMap((item, index) => hiddenIn(item, others[index]));
  }
  if (typeof value !== "string" || typeof masked !== "string") return [];
  const inner = parsed(value);
  return inner === undefined ? hiddenInText(value, masked) : hiddenIn(inner, parsed(masked));
}
