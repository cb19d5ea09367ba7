/** A replay has no keys and no addresses. A recording says just enough of each variable to make up a valid one. */
const UNSET = "unset";
const TEXT = "set";

/** A database's scheme is kept, since it decides how a query is written. */
export function shapeOf(value: string | undefined): string {
  if (value === undefined) return UNSET;
  return /^(?:https?|postgres(?:ql)?|mysql|mariadb):\/\//i.exec(value)?.[0] ?? TEXT;
}

export function standInFor(shape = "https://"): string | undefined {
  if (shape === UNSET) return undefined;
  // A digit does as a key, a host and a port.
  return shape === TEXT ? "1" : `${shape}replay.invalid`;
}
