import {
  CaseTag,
  type Context,
  type Emitter,
  IfTag,
  Output,
  Parser,
  type Template as LiquidNode,
  toValue,
  toValueSync,
  UnlessTag,
  Value,
} from "liquidjs";
import { type Json, toText } from "../json.ts";
import { LIMITS } from "../limits.ts";
import { sizeOf } from "../json-size.ts";
import { remembered } from "../remembered.ts";
import { liquid } from "./engine.ts";
import { evaluate } from "./evaluate.ts";
import {
  type Expression,
  Malformed,
  operandOf,
  spanOf,
  type TemplateFault,
  wholeExpressionOf,
} from "./expression.ts";
import { faultOf, tooDeep } from "./faults.ts";
import { collectReads, type Read, type ReadCollector, readerFor } from "./reads.ts";
import { tagsIn } from "./tags.ts";

export interface Compiled {
  reads: Read[];
  fault?: TemplateFault;
}

export interface Template extends Compiled {
  nodes: LiquidNode[];
  /** Set when the whole text is one `{{ … }}`. */
  only?: Expression;
}

/** What a `{{ … }}` gave. `filter` is its last one, which may have escaped the value already. */
export interface Inserted {
  value: Json;
  filter?: string;
}

/** Keeps the author's text apart from the values, so that each destination can escape the values alone. */
export class PartsEmitter implements Emitter {
  readonly parts: (string | Inserted)[] = [];
  buffer = "";

  write(text: unknown): void {
    this.parts.push(String(text));
  }
}

export function toJson(result: unknown): Json {
  const value = toValue(result) as Json | undefined;
  if (typeof value === "number" && !Number.isFinite(value))
    throw new Error("a division by zero has no result");
  return value ?? null;
}

/** Collects the nodes' reads, and has them evaluate their expressions by our rules. */
function adopt(nodes: LiquidNode[], guarded: boolean, collector: ReadCollector, depth = 0): void {
  for (const node of nodes) {
    if (depth > LIMITS.nesting) throw tooDeep(spanOf(node.token));
    const isTest = node instanceof IfTag || node instanceof UnlessTag;
    for (const argument of node.arguments?.() ?? []) {
      const expression = argument instanceof Value ? wholeExpressionOf(argument) : operandOf(argument);
      collectReads(expression, guarded || isTest, collector);
      if (argument instanceof Value)
        Object.assign(argument, { value: (at: Context) => evaluate(expression, at, isTest) });
      if (node instanceof Output) adoptOutput(node, expression);
    }
    const ownNames = [...(node.blockScope?.() ?? [])].filter((name) => !collector.locals.has(name));
    for (const name of ownNames) collector.locals.add(name);
    const children = node.children ? toValueSync(node.children(false, true)) : [];
    adopt(children, guarded || isTest || node instanceof CaseTag, collector, depth + 1);
    for (const name of ownNames) collector.locals.delete(name);
    for (const token of node.localScope?.() ?? []) collector.locals.add(token.content);
  }
}

function adoptOutput(output: Output, expression: Expression): void {
  const filter = output.value.filters.at(-1)?.name;
  Object.assign(output, {
    render(context: Context, emitter: Emitter): void {
      const value = toJson(evaluate(expression, context, false));
      context.memoryLimit.use(typeof value === "string" ? value.length : sizeOf(value).characters);
      if (emitter instanceof PartsEmitter) emitter.parts.push({ value, filter });
      else emitter.write(toText(value));
    },
  });
}

export function hasTemplate(text: string): boolean {
  return /\{[{%]/.test(text);
}

function parse(source: string): LiquidNode[] {
  if (tagsIn(source) > LIMITS.templateTags) {
    const message = `A text has at most ${LIMITS.templateTags.toLocaleString("en-US")} of "{{" and "{%". Repeat with "{% for %}".`;
    throw new Malformed(message, { start: 0, end: 1 }, "too-large");
  }
  const tokens = readerFor(source).readTopLevelTokens(liquid.options).reverse();
  // Liquid takes each token with `shift`, which copies the whole of a long list every time.
  return new Parser(liquid).parseTokens(Object.assign(tokens, { shift: () => tokens.pop() }));
}

/** Never throws: a malformed template has a `fault`. */
export const compileTemplate = remembered((source: string): Template => {
  const collector: ReadCollector = { reads: [], locals: new Set() };
  try {
    const nodes = parse(source);
    adopt(nodes, false, collector);
    const [first] = nodes;
    const only = nodes.length === 1 && first instanceof Output ? wholeExpressionOf(first.value) : undefined;
    return { nodes, reads: collector.reads, only };
  } catch (error) {
    return { nodes: [], reads: collector.reads, fault: faultOf(error, source) };
  }
});
