import type { Json } from "./json.ts";

export interface Size {
  /** About the length of its JSON. A part that it holds twice counts twice. */
  characters: number;
  depth: number;
}

/** From here on, it pays to notice that a value has been seen before. */
const LARGE_CHARACTERS = 10_000;
const SCALAR_CHARACTERS = 6;

/** Values are never changed, so one that passes through many steps is measured once. */
const largeSizes = new WeakMap<object, Size>();

export function sizeOf(value: Json | undefined): Size {
  if (typeof value !== "object" || value === null)
    return { characters: typeof value === "string" ? value.length + 2 : SCALAR_CHARACTERS, depth: 0 };
  const known = largeSizes.get(value);
  if (known) return known;
  const size = { characters: 2, depth: 1 };
  const add = (part: Json | undefined, keyLength: number): void => {
    const { characters, depth } = sizeOf(part);
    size.characters += keyLength + characters + 1;
    size.depth = Math.max(size.depth, depth + 1);
  };
  if (Array.isArray(value)) for (const item of value) add(item, 0);
  else for (const key of Object.keys(value)) add(value[key], key.length + 3);
  if (size.characters >= LARGE_CHARACTERS) largeSizes.set(value, size);
  return size;
}

export function isLarge(value: Json | undefined): boolean {
  return sizeOf(value).characters >= LARGE_CHARACTERS;
}
