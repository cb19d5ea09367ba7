import type { Json } from "../json.ts";
import type { Span } from "../problems.ts";

export type Path = readonly (string | number)[];

/** A YAML value with its place. An alias is the very node that it names. */
export interface YamlNode extends Span {
  value: Json;
  entries?: Map<string, YamlEntry>;
  items?: YamlNode[];
  /** Written with braces or brackets. */
  flow?: boolean;
  /** Added to every offset from this node down, so that a cached subtree can move without a copy. */
  shift?: number;
}

export interface YamlEntry {
  key: Span;
  node: YamlNode;
}

/** A node, with offsets into the file. */
export interface Located extends Span {
  path: Path;
  node: YamlNode;
  key?: Span;
  shift: number;
}

export function locateRoot(root: YamlNode): Located {
  return { path: [], node: root, start: root.start, end: root.end, shift: 0 };
}

export function childOf(parent: Located, key: string | number): Located | undefined {
  const entry = parent.node.entries?.get(String(key));
  const node = entry?.node ?? parent.node.items?.[Number(key)];
  if (!node) return undefined;
  const shift = parent.shift + (node.shift ?? 0);
  return {
    path: [...parent.path, key],
    node,
    shift,
    start: node.start + shift,
    end: node.end + shift,
    key: entry && { start: entry.key.start + parent.shift, end: entry.key.end + parent.shift },
  };
}

export function childrenOf(parent: Located): Located[] {
  const keys = parent.node.entries?.keys() ?? parent.node.items?.keys() ?? [];
  return [...keys].flatMap((key) => childOf(parent, key) ?? []);
}

/** The node at the path or, where the path leaves the document, the last one on the way. */
export function locate(root: YamlNode, path: Path): Located {
  let located = locateRoot(root);
  for (const key of path) {
    const child = childOf(located, key);
    if (!child) break;
    located = child;
  }
  return located;
}

/** The innermost node whose key or value holds the offset. */
export function locateOffset(root: YamlNode, offset: number): Located {
  // An alias has its anchor's place, which ends before its own key.
  const holds = ({ key, start, end }: Located): boolean =>
    (key?.start ?? start) <= offset && offset <= Math.max(end, key?.end ?? 0);
  let located = locateRoot(root);
  for (;;) {
    const child = childrenOf(located).findLast(holds);
    if (!child) return located;
    located = child;
    if (child.key && offset <= child.key.end) return child;
  }
}
