import { isAlias, isMap, isScalar, isSeq, type ParsedNode, type Scalar, type YAMLMap } from "yaml";
import type { Json } from "../json.ts";
import { LIMITS } from "../limits.ts";
import type { Problem, Span } from "../problems.ts";
import { tagsIn } from "../templates/tags.ts";
import { startsTemplate, unquotedTemplate } from "./syntax-problems.ts";
import type { YamlEntry, YamlNode } from "./tree.ts";

/** What the pieces of one document share. */
export interface Anchors {
  named: Map<string, { node: YamlNode; size: number; values: number; height: number }>;
  /** Values and characters so far, aliases counted in full. */
  size: number;
  aliased: number;
  /** As `LIMITS.values` counts them, with those of the documents above. */
  values: number;
  deepest: number;
}

export interface Conversion {
  /** The text that the nodes' offsets are to point into. */
  text: string;
  /** From an offset of the parser's to one in `text`. */
  place: (offset: number) => number;
  anchors: Anchors;
  problems: Problem[];
  /** Set once a node depends on, or serves, another piece of the document. */
  linked?: boolean;
  /** Gives the items of a list that was cut out of the parsed text. */
  splice?(listStart: number, depth: number): YamlNode[] | undefined;
}

/** Ends the reading of a document. */
export class Refusal extends Error {
  readonly problem: Problem;

  constructor(message: string, span: Span) {
    super(message);
    this.problem = { code: "too-large", message, ...span };
  }
}

export function tooDeep(span: Span): Refusal {
  return new Refusal(`Values nest more than ${LIMITS.nesting} deep.`, span);
}

/** Ends the reading of the whole file. */
export class FileRefusal extends Error {
  constructor(most: number, things: string) {
    super(`The file holds more than ${most.toLocaleString("en-US")} ${things}. Split it into several.`);
  }
}

export function tooManyValues(): FileRefusal {
  return new FileRefusal(LIMITS.values, 'values, counting each "{{ … }}" and all that aliases stand for');
}

export function countValues(anchors: Anchors, more: number): void {
  anchors.values += more;
  if (anchors.values > LIMITS.values) throw tooManyValues();
}

export function noAnchors(values = 0): Anchors {
  return { named: new Map(), size: 0, aliased: 0, values, deepest: 0 };
}

function listNode(items: YamlNode[], span: Span): YamlNode {
  return { start: span.start, end: span.end, value: items.map((item) => item.value), items };
}

function scalarValue({ value, source }: Scalar.Parsed): Json {
  if (typeof value === "number") {
    // An id that is too long for a number, or a code with leading zeros, would be changed by becoming one.
    const isCode = /^[-+]?\d+$/.test(source) && (!Number.isSafeInteger(value) || /^0\d/.test(source));
    return isCode || !Number.isFinite(value) ? source : value;
  }
  return value === null || typeof value === "string" || typeof value === "boolean" ? value : source;
}

/** Turns the parser's node into ours, resolving aliases and merge keys. */
export function convert(node: ParsedNode, context: Conversion, depth: number, inFlow = false): YamlNode {
  const span = { start: context.place(node.range[0]), end: context.place(node.range[1]) };
  const { anchors } = context;
  const reach = (level: number): void => {
    if (level > LIMITS.nesting) throw tooDeep(span);
    anchors.deepest = Math.max(anchors.deepest, level);
  };
  reach(depth);

  if (isAlias(node)) {
    context.linked = true;
    const named = anchors.named.get(node.source);
    if (!named) {
      const message = `No "&${node.source}" stands above this alias. If the value is text, put it in quotes.`;
      context.problems.push({ code: "yaml-syntax", message, ...span });
      return { ...span, value: null };
    }
    reach(depth + named.height);
    anchors.size += named.size;
    anchors.aliased += named.size;
    if (anchors.aliased > LIMITS.aliasExpansion) {
      throw new Refusal("The aliases expand to more than 10 MB. Use fewer, or nest them less.", span);
    }
    countValues(anchors, named.values);
    return named.node;
  }

  const before = { size: anchors.size, values: anchors.values, deepest: anchors.deepest };
  anchors.deepest = depth;
  anchors.size++;
  let converted: YamlNode;
  if (isScalar(node)) {
    anchors.size += span.end - span.start;
    converted = { start: span.start, end: span.end, value: scalarValue(node) };
  } else if (isSeq(node)) {
    const items =
      context.splice?.(span.start, depth) ??
      node.items.map((item) => convert(item, context, depth + 1, node.flow));
    converted = listNode(items, span);
    if (node.flow) converted.flow = true;
  } else if (node.flow && startsTemplate(context.text, span.start)) {
    const problem = unquotedTemplate(context.text, span.start, inFlow ? span.end : undefined);
    context.problems.push(problem);
    converted = {
      start: problem.start,
      end: problem.end,
      value: context.text.slice(problem.start, problem.end),
    };
  } else converted = convertMap(node, context, depth, span);

  countValues(anchors, typeof converted.value === "string" ? 1 + tagsIn(converted.value) : 1);

  if (node.anchor !== undefined) {
    context.linked = true;
    const size = anchors.size - before.size;
    anchors.named.set(node.anchor, {
      node: converted,
      size,
      values: anchors.values - before.values,
      height: anchors.deepest - depth,
    });
  }
  anchors.deepest = Math.max(anchors.deepest, before.deepest);
  return converted;
}

function convertMap(map: YAMLMap.Parsed, context: Conversion, depth: number, span: Span): YamlNode {
  const entries = new Map<string, YamlEntry>();
  const merged: YamlNode[] = [];
  for (const pair of map.items) {
    // A key is not counted as a value.
    context.anchors.values--;
    const key = convert(pair.key, context, depth + 1, map.flow);
    const keySpan = { start: key.start, end: key.end };
    const node = pair.value
      ? convert(pair.value, context, depth + 1, map.flow)
      : { start: key.end, end: key.end, value: null };
    const report = (code: Problem["code"], message: string): void => {
      context.problems.push({ code, message, ...keySpan });
    };
    if (key.entries || key.items) {
      if (!isMap(pair.key) || !startsTemplate(context.text, key.start))
        report("yaml-syntax", "A key must be text.");
      continue;
    }
    const name = typeof key.value === "string" ? key.value : JSON.stringify(key.value);
    if (name === "<<" && isScalar(pair.key) && pair.key.type === "PLAIN") {
      const sources = node.items ?? [node];
      if (sources.every((source) => source.entries)) merged.push(...sources);
      else report("yaml-syntax", 'The merge key "<<" takes a mapping, or a list of them.');
    } else if (entries.has(name))
      report("duplicate-key", `"${name}" is already set above. Remove one of them.`);
    else entries.set(name, { key: keySpan, node });
  }
  for (const source of merged) {
    for (const [name, entry] of source.entries ?? []) if (!entries.has(name)) entries.set(name, entry);
  }
  const value = Object.fromEntries(Array.from(entries, ([name, entry]) => [name, entry.node.value]));
  return { start: span.start, end: span.end, value, entries, flow: map.flow };
}
