import type { Json } from "./events.ts";

/**
 * A value's JSON as far as `length`, at a cost that does not grow with the value. If there is more, it gives
 * something longer, which is to be cut.
 */
export function jsonStart(value: Json, length: number): string {
  let room = length;
  const kept = (part: Json): Json => {
    room--;
    if (typeof part === "string") {
      const start = part.slice(0, Math.max(room, 0) + 2);
      room -= start.length;
      return start;
    }
    if (typeof part !== "object" || part === null) return part;
    const entries: [string, Json][] = [];
    for (const key of Array.isArray(part) ? part.keys() : Object.keys(part)) {
      if (room < 0) break;
      const inner = (part as Record<string, Json | undefined>)[key];
      if (inner !== undefined) entries.push([String(key), kept(inner)]);
    }
    return Array.isArray(part) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
  };
  return JSON.stringify(kept(value));
}
