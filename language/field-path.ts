/** Stands for `[*]`, every item of a list. */
export const EVERY = Symbol("every item");
export type FieldPath = (string | number | typeof EVERY)[];

const PART = /(?:^|\.)([^.[\]]+)|\[(?:(-?\d+)|"([^"]*)"|'([^']*)'|\*)\]/gy;

/** Reads `orders[0].total`, `orders[*].id` or `["a.b"]`, with or without JSONPath's `$`. Undefined if malformed. */
export function parseFieldPath(written: string): FieldPath | undefined {
  const text = written.replace(/^\$(?=[.[]|$)/, "");
  const parts = [...text.matchAll(PART)];
  if (parts.map(([part]) => part).join("") !== text) return undefined;
  return parts.map(([, name, index, quoted, singlyQuoted]) =>
    index === undefined ? (name ?? quoted ?? singlyQuoted ?? EVERY) : Number(index),
  );
}
