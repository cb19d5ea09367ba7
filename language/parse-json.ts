import type { Json } from "./json.ts";
import { LIMITS } from "./limits.ts";

function keepLongIntegers(_key: string, value: unknown, context?: { source?: string }): unknown {
  const isRounded =
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source ?? "");
  return isRounded ? context?.source : value;
}

function nestsDeeperThan(value: Json, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => nestsDeeperThan(inner, levels - 1));
}

/** JSON from outside. An integer too long for a number, such as an id, stays text instead of being rounded. */
export function parseJson(text: string): Json {
  const value = JSON.parse(text) as Json;
  if (nestsDeeperThan(value, LIMITS.nesting))
    throw new SyntaxError(`Values nest more than ${LIMITS.nesting} deep`);
  return /[:,[\s]-?\d{16}|^-?\d{16}/.test(text) ? (JSON.parse(text, keepLongIntegers) as Json) : value;
}
