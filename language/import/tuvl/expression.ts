/** tuvl's templates and v2 expressions, as Liquid. What a read becomes is settled later, by `names.ts`. */
import { isObject, type Json, own } from "../../json.ts";
import { literally } from "../../templates/literally.ts";
import type { Field } from "../field.ts";
import type { Translation } from "../translation.ts";

export const MARKED_READ = /\uE000([^\uE001]*)\uE001/g;
const TOKEN =
  /\s*(\d+(?:\.\d+)?|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[A-Za-z_]\w*(?:\.\w+|\[(?:\d+|"[^"]*"|'[^']*')\])*|[=!<>]=|\S)/gy;
const LONGEST = 2000;
const DEEPEST = 64;
const ARITHMETIC: Record<string, string> = { "+": "plus", "-": "minus", "*": "times", "/": "divided_by" };
const FUNCTIONS: Record<string, (one: string, other: string) => string> = {
  len: (value) => `(${value} | size)`,
  lower: (value) => `(${value} | downcase)`,
  upper: (value) => `(${value} | upcase)`,
  is_empty: (value) => `(${value} == nil or ${value} == empty)`,
  contains: (whole, part) => `(${whole} contains ${part})`,
  starts_with: (text, start) => `((${text} | slice: 0, (${start} | size)) == ${start})`,
  ends_with: (text, end) => `((${text} | slice: (0 | minus: (${end} | size)), (${end} | size)) == ${end})`,
  days_between: (from, to) => `(${to} | date: "%s" | minus: (${from} | date: "%s") | divided_by: 86400)`,
  now: () => '("now" | date: "%Y-%m-%dT%H:%M:%SZ")',
};

/** Stands for reading a name, or a field of one such as `order.items.0`. */
export function read(path: string): string {
  return `\uE000${path.replaceAll(/\.(\d+)(?=\.|$)/g, "[$1]")}\uE001`;
}

export function printed(path: string): string {
  return `{{ ${read(path)} }}`;
}

export function literal(value: Json | undefined): string {
  return value === undefined || value === null ? "nil" : JSON.stringify(value);
}

/** Ordering against null is false in tuvl, and would fail the step here. */
export function ordered(left: string, operator: string, right: string): string {
  const guards = [left, right]
    .filter((side) => side.startsWith("\uE000"))
    .map((side) => `\uE002${side} != nil and \uE003`);
  return `(${guards.join("")}${left} ${operator} ${right})`;
}

export function anyOf(value: string, choices: string[]): string {
  return `(${choices.map((choice) => `${value} == ${choice}`).join(" or ") || "false"})`;
}

export function withoutParentheses(expression: string): string {
  return expression.startsWith("(") ? expression.slice(1, -1) : expression;
}

class Unreadable extends Error {}

/** Each method gives a single value, or else one in parentheses. */
class Parser {
  private readonly tokens: string[];
  private readonly isText: (operand: string) => boolean;
  private depth = 0;

  constructor(text: string, texts: Set<string>) {
    if (text.length > LONGEST) throw new Unreadable();
    this.tokens = Array.from(text.matchAll(TOKEN), (found) => found[1] ?? "");
    this.isText = (operand) =>
      /^["']|\| (?:append|upcase|downcase)/.test(operand) || texts.has(operand.slice(1, -1));
  }

  whole(): string {
    const expression = this.either();
    if (this.tokens.length > 0) throw new Unreadable();
    return expression;
  }

  private take(...wanted: string[]): string | undefined {
    return wanted.includes(this.tokens[0] ?? "") ? this.tokens.shift() : undefined;
  }

  private joined(word: string, operand: () => string): string {
    const operands = [operand()];
    while (this.take(word)) operands.push(operand());
    return operands.length > 1
      ? `(${operands.map((one) => (/ (?:and|or) |^\(not |^\([^(]*\|/.test(one) || !/ [=!<>]=? /.test(one) ? one : withoutParentheses(one))).join(` ${word} `)})`
      : (operands[0] ?? "");
  }

  private either(): string {
    if (++this.depth > DEEPEST) throw new Unreadable();
    const expression = this.joined("or", () => this.joined("and", () => this.negation()));
    this.depth--;
    return expression;
  }

  private negation(): string {
    return this.take("not") ? `(not ${this.negation()})` : this.comparison();
  }

  private comparison(): string {
    const left = this.sum();
    const operator = this.take("==", "!=", "<", "<=", ">", ">=", "in", "not");
    if (operator === undefined) return left;
    if (operator === "==" || operator === "!=") return `(${left} ${operator} ${this.sum()})`;
    if (/^[<>]/.test(operator)) return ordered(left, operator, this.sum());
    if (operator === "not" && !this.take("in")) throw new Unreadable();
    const holds = this.take("[") ? anyOf(left, this.list("]")) : `(${this.sum()} contains ${left})`;
    return operator === "not" ? `(not ${holds})` : holds;
  }

  private arithmetic(signs: string[], operand: () => string): string {
    let left = operand();
    for (let sign = this.take(...signs); sign; sign = this.take(...signs)) {
      const right = operand();
      const joinsText = sign === "+" && (this.isText(left) || this.isText(right));
      left = `(${left} | ${joinsText ? "append" : ARITHMETIC[sign]}: ${right})`;
    }
    return left;
  }

  private sum(): string {
    return this.arithmetic(["+", "-"], () => this.arithmetic(["*", "/"], () => this.value()));
  }

  private list(closing: string): string[] {
    const items: string[] = [];
    while (!this.take(closing)) {
      if (items.length > 0 && !this.take(",")) throw new Unreadable();
      items.push(this.either());
    }
    return items;
  }

  private value(): string {
    const token = this.tokens.shift() ?? "";
    if (token === "-")
      return /^\d/.test(this.tokens[0] ?? "") ? `-${this.value()}` : `(0 | minus: ${this.value()})`;
    if (token === "(") {
      const [inner, other] = this.list(")");
      if (inner === undefined || other !== undefined) throw new Unreadable();
      return inner;
    }
    if (token === "null") return "nil";
    if (/^(?:\d|["'].|true$|false$)/.test(token)) return token;
    if (!/^\w/.test(token)) throw new Unreadable();
    if (!this.take("(")) return read(token);
    const [one = "", other = ""] = this.list(")");
    const call = own(FUNCTIONS, token);
    if (!call) throw new Unreadable();
    return call(one, other);
  }
}

export class Expressions {
  /** The names that are declared as text, which `+` joins. */
  readonly texts = new Set<string>();
  private readonly translation: Translation;
  private readonly isV2: boolean;

  constructor(translation: Translation, isV2: boolean) {
    this.translation = translation;
    this.isV2 = isV2;
  }

  /** One that cannot be translated stays as it is, for the checker to point at. */
  expression(field: Field, text = field.text() ?? ""): string {
    try {
      return withoutParentheses(new Parser(text, this.texts).whole());
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      this.translation.note("todo", field, "This expression could not be translated. Rewrite it in Liquid.");
      return text;
    }
  }

  /** Before v2 a placeholder is only a path, and any other braces are text. */
  text(field: Field, text = field.text() ?? ""): string {
    return text
      .split(this.isV2 ? /\{\{(.{1,2000}?)\}\}/s : /\{\{\s*([\w.]+)\s*\}\}/)
      .map((part, index) =>
        index % 2 === 0
          ? literally(part)
          : this.isV2
            ? `{{ ${this.expression(field, part.trim())} }}`
            : printed(part),
      )
      .join("");
  }

  /** Text, or a structure of texts. */
  value(field: Field): Json | undefined {
    const convert = (value: Json): Json => {
      if (typeof value === "string") return this.text(field, value);
      if (Array.isArray(value)) return value.map(convert);
      return isObject(value)
        ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, convert(inner)]))
        : value;
    };
    const value = field.take();
    return value === undefined ? undefined : convert(value);
  }
}
