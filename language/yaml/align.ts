import { type Json, type JsonObject, own, valueAt } from "../json.ts";
import { childrenOf, type Located } from "./tree.ts";

/** A child of a collection. It has no `old` if it is added, and no `value` if it is removed. */
export interface Pair {
  key?: string;
  old?: Located;
  value?: Json;
}

/** New keys come last. A key that a merge brought here is written out only to be changed. */
export function alignEntries(mapping: Located, value: JsonObject): Pair[] {
  const children = childrenOf(mapping);
  const isOwn = ({ key }: Located): boolean => key !== undefined && key.start >= mapping.start;
  const pairs = children.filter(isOwn).map((old) => {
    const key = String(old.path.at(-1));
    return { key, old, value: own(value, key) };
  });
  const written = new Set(pairs.map(({ key }) => key));
  const added = Object.entries(value).filter(
    ([key, inner]) => !written.has(key) && inner !== valueAt(mapping.node.value, [key]),
  );
  return [...pairs, ...added.map(([key, inner]) => ({ key, value: inner }))];
}

/** An item is known by its id, or else by its whole value. */
export function alignItems(list: Located, values: Json[]): Pair[] {
  const nameOf = (item: Json): string => JSON.stringify(valueAt(item, ["id"]) ?? item);
  const items = childrenOf(list);
  const [before, after] = [items.map(({ node }) => nameOf(node.value)), values.map(nameOf)];
  const [had, has] = [new Set(before), new Set(after)];
  const pairs: Pair[] = [];
  for (let from = 0, to = 0; from < items.length || to < values.length; ) {
    const [stays, isOld] = [has.has(before[from] ?? ""), had.has(after[to] ?? "")];
    if (to === values.length || (from < items.length && !stays && isOld)) pairs.push({ old: items[from++] });
    else if (from === items.length || (stays && !isOld)) pairs.push({ value: values[to++] });
    else pairs.push({ old: items[from++], value: values[to++] });
  }
  return pairs;
}
