import { type Filter, type PropertyAccessToken, type Token, Tokenizer, TypeGuards, Value } from "liquidjs";
import type { Span } from "../problems.ts";
import { liquid } from "./engine.ts";
import { hasDefault, testsForAbsence } from "./evaluate.ts";
import { type Expression, operandOf, expressionOf } from "./expression.ts";

export interface Segment extends Span {
  key: string | number;
}

/** A name that a template reads, with the fields after it as far as they are written out. */
export interface Read {
  segments: [Segment, ...Segment[]];
  /** It may be unset without failing the step. */
  guarded: boolean;
}

export interface ReadCollector {
  reads: Read[];
  /** Names that the template itself has set by this point. */
  locals: Set<string>;
}

export function readerFor(text: string, range?: [number, number]): Tokenizer {
  return new Tokenizer(text, liquid.options.operators, undefined, range, true);
}

function collectPath(token: PropertyAccessToken, guarded: boolean, collector: ReadCollector): void {
  const segments: Segment[] = [];
  let isWrittenOut = token.variable === undefined;
  if (token.variable) collectReads(operandOf(token.variable), guarded, collector);
  for (const property of token.props) {
    if (TypeGuards.isWordToken(property) || TypeGuards.isNumberToken(property)) {
      if (isWrittenOut) segments.push({ key: property.content, start: property.begin, end: property.end });
    } else if (TypeGuards.isQuotedToken(property)) {
      if (isWrittenOut)
        segments.push({ key: property.content, start: property.begin + 1, end: property.end - 1 });
    } else {
      isWrittenOut = false;
      collectReads(operandOf(property), guarded, collector);
    }
  }
  const [name, ...fields] = segments;
  if (name && !collector.locals.has(String(name.key)))
    collector.reads.push({ segments: [name, ...fields], guarded });
}

function collectFilter(filter: Filter, guarded: boolean, collector: ReadCollector): void {
  const tokens = filter.args.flatMap((argument): Token | [] =>
    Array.isArray(argument) ? (argument[1] ?? []) : argument,
  );
  const [item, condition] = tokens;
  if (filter.name.endsWith("_exp") && item && condition) {
    const reader = readerFor(condition.input, [condition.begin + 1, condition.end - 1]);
    const locals = new Set([...collector.locals, item.getText().slice(1, -1)]);
    const expression = expressionOf(new Value(reader.readFilteredValue(), liquid));
    collectReads(expression, guarded, { reads: collector.reads, locals });
  } else
    for (const token of tokens)
      collectReads(operandOf(token), guarded || filter.name === "default", collector);
}

export function collectReads(expression: Expression, guarded: boolean, collector: ReadCollector): void {
  switch (expression.type) {
    case "value": {
      const { token } = expression;
      if (TypeGuards.isPropertyAccessToken(token)) collectPath(token, guarded, collector);
      else if (TypeGuards.isRangeToken(token)) {
        for (const bound of [token.lhs, token.rhs]) collectReads(operandOf(bound), guarded, collector);
      }
      return;
    }
    case "text":
      return;
    case "not":
      collectReads(expression.operand, guarded, collector);
      return;
    case "and":
    case "or":
      for (const [index, operand] of expression.operands.entries()) {
        collectReads(operand, guarded || index > 0, collector);
      }
      return;
    case "comparison":
      for (const side of [expression.left, expression.right]) {
        collectReads(side, guarded || testsForAbsence(expression), collector);
      }
      return;
    case "filtered":
      collectReads(expression.input, guarded || hasDefault(expression.filters), collector);
      for (const filter of expression.filters) collectFilter(filter, guarded, collector);
  }
}
