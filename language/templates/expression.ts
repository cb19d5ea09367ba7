/** Liquid tokenizes an expression; this file gives it a grammar, since Liquid's own accepts nonsense. */
import { type Filter, type Token, TypeGuards, Value } from "liquidjs";
import type { ProblemCode, Span } from "../problems.ts";
import { didYouMean } from "../suggest.ts";
import { liquid } from "./engine.ts";
import { JINJA_FILTERS } from "./jinja-filters.ts";
import { COMPARISONS } from "./operators.ts";
import { regexFault } from "./regex.ts";

export type Expression =
  | { type: "value"; token: Token }
  | { type: "text"; text: string }
  | { type: "not"; operand: Expression }
  | { type: "and" | "or"; operands: Expression[] }
  | { type: "comparison"; operator: string; left: Expression; right: Expression }
  | { type: "filtered"; input: Expression; filters: Filter[] };

export interface TemplateFault {
  code: ProblemCode;
  message: string;
  within: Span;
  replacement?: string;
}

export class Malformed extends Error {
  readonly fault: TemplateFault;

  constructor(fault: string | { message: string; replacement?: string }, at: Span, code?: ProblemCode) {
    const said = typeof fault === "string" ? { message: fault } : fault;
    super(said.message);
    this.fault = { ...said, within: at, code: code ?? "template-syntax" };
  }
}

export const ARITHMETIC_ADVICE =
  "Liquid has no arithmetic signs. Use a filter in parentheses: (a | minus: b) > 50.";

export function spanOf(token: Token): Span {
  return { start: token.begin, end: token.end };
}

class ExpressionReader {
  private readonly tokens: Token[];
  private position = 0;

  constructor(tokens: Token[]) {
    this.tokens = tokens;
  }

  read(): Expression {
    const operands = [this.readNegation()];
    let joiner: "and" | "or" | undefined;
    for (let token = this.take(); token; token = this.take()) {
      const word = token.getText();
      if (word !== "and" && word !== "or") throw this.unexpected(token);
      if (joiner && word !== joiner) {
        throw new Malformed('"and" and "or" are mixed. Add parentheses: (a and b) or c.', spanOf(token));
      }
      joiner = word;
      operands.push(this.readNegation());
    }
    return joiner ? { type: joiner, operands } : (operands[0] as Expression);
  }

  private take(): Token | undefined {
    return this.tokens[this.position++];
  }

  private unexpected(token: Token): Malformed {
    const word = token.getText();
    if (word.startsWith("-")) return new Malformed(ARITHMETIC_ADVICE, spanOf(token));
    if (Object.hasOwn(COMPARISONS, word)) {
      return new Malformed('Comparisons cannot be chained. Join them with "and".', spanOf(token));
    }
    const operators = ["and", "or", "contains", "matches"];
    const advice = "Put an operator before it, or put text in quotes.";
    return new Malformed(
      didYouMean(`"${word}" cannot follow a value.`, word, operators, advice),
      spanOf(token),
    );
  }

  private readNegation(): Expression {
    // By its text, since Liquid takes a `not` that follows a parenthesis for a name.
    if (this.tokens[this.position]?.getText() === "not") {
      this.position++;
      return { type: "not", operand: this.readNegation() };
    }
    const left = this.readOperand();
    const operator = this.tokens[this.position]?.getText() ?? "";
    if (!Object.hasOwn(COMPARISONS, operator)) return left;
    this.position++;
    const right = this.readOperand();
    return { type: "comparison", operator, left, right: operator === "matches" ? asPattern(right) : right };
  }

  private readOperand(): Expression {
    const token = this.take();
    if (!token) {
      const last = this.tokens.at(-1) as Token;
      throw new Malformed(`A value is missing after "${last.getText()}".`, spanOf(last));
    }
    if (TypeGuards.isOperatorToken(token)) {
      throw new Malformed(`A value is missing before "${token.getText()}".`, spanOf(token));
    }
    return operandOf(token);
  }
}

/** Liquid would drop the backslash of `"\d"`. */
function asPattern(operand: Expression): Expression {
  if (operand.type !== "value" || !TypeGuards.isQuotedToken(operand.token)) return operand;
  const text = operand.token.getText().slice(1, -1).replaceAll("\\\\", "\\");
  const fault = regexFault(text);
  if (fault) throw new Malformed(fault, spanOf(operand.token), "invalid-regex");
  return { type: "text", text };
}

export function operandOf(token: Token): Expression {
  if (TypeGuards.isFilteredValueToken(token)) return expressionOf(new Value(token, liquid));
  const text = token.getText();
  if (TypeGuards.isQuotedToken(token) && (text.length < 2 || text.at(-1) !== text[0])) {
    throw new Malformed("This quote is never closed.", spanOf(token));
  }
  if (TypeGuards.isPropertyAccessToken(token) && text.endsWith(".")) {
    throw new Malformed("A field's name is missing after the dot.", spanOf(token));
  }
  return { type: "value", token };
}

function filterToken(filter: Filter): Token {
  return (filter as unknown as { token: Token }).token;
}

export function expressionOf(value: Value): Expression {
  const tokens = value.initial.postfix.toSorted((one, other) => one.begin - other.begin);
  const input = new ExpressionReader(tokens).read();
  for (const filter of value.filters) {
    const start = filterToken(filter).begin;
    const at = { start, end: start + filter.name.length };
    if (!Object.hasOwn(liquid.filters, filter.name)) {
      const complaint = `No filter is named "${filter.name}".`;
      const ours = JINJA_FILTERS.get(filter.name);
      throw new Malformed(
        ours
          ? { message: `${complaint} Here it is "${ours}".`, replacement: ours }
          : didYouMean(complaint, filter.name, Object.keys(liquid.filters)),
        at,
      );
    }
    if (tokens.length > 1) {
      const message = `"${filter.name}" would apply to the whole comparison. Put it in parentheses: (a | ${filter.name}).`;
      throw new Malformed(message, at);
    }
    // Its argument is parsed when it runs, and only the author's own text may be parsed.
    if (
      filter.name.endsWith("_exp") &&
      !filter.args.every((argument) => TypeGuards.isQuotedToken(argument))
    ) {
      throw new Malformed(`"${filter.name}" takes a name and a condition, both written in quotes.`, at);
    }
  }
  return value.filters.length > 0 ? { type: "filtered", input, filters: value.filters } : input;
}

/** As `expressionOf`, for a value that must reach to the end of its tag: Liquid ignores what is left. */
export function wholeExpressionOf(value: Value): Expression {
  const tokens = [...value.initial.postfix, ...value.filters.map(filterToken)];
  const last = tokens.reduce((one, other) => (other.end > one.end ? other : one));
  const rest = /\s*(?:-?[%}]\}|$|(\S))/y;
  rest.lastIndex = last.end;
  const stray = rest.exec(last.input)?.[1];
  if (stray)
    throw new Malformed(`"${stray}" is not expected here.`, {
      start: rest.lastIndex - 1,
      end: rest.lastIndex,
    });
  return expressionOf(value);
}
