/** The part of Jinja's and Nunjucks's expressions that Liquid can say. */
import { JINJA_FILTERS } from "../../templates/jinja-filters.ts";
import { liquidString } from "../liquid.ts";

export class Untranslatable extends Error {}

/** The Liquid for a name and the keys that follow it. */
export type Resolve = (path: string[]) => string;

interface Term {
  /** One operand: a name, a literal, or something in parentheses. Absent for a test, which has no value. */
  value?: string;
  test: string;
}

const TOKEN = /\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\d+(?:\.\d+)?|\w+|[=!<>]=|\S)/gsy;
const LITERALS = new Map(Object.entries({ true: "true", false: "false", none: "nil", null: "nil" }));

function unquoted(token: string): string {
  const escapes: Record<string, string> = { n: "\n", t: "\t", r: "\r" };
  return token.slice(1, -1).replaceAll(/\\(.)/gs, (_all, escaped: string) => escapes[escaped] ?? escaped);
}

/** Empty text is false in Jinja, and true in Liquid. */
function operand(value: string): Term {
  if (["nil", "false", "true"].includes(value)) return { value, test: String(value === "true") };
  return { value, test: `(${value} | default: false)` };
}

function valueOf({ value }: Term): string {
  if (value === undefined) throw new Untranslatable();
  return value;
}

class Parser {
  private readonly tokens: string[];
  private readonly resolve: Resolve;
  private at = 0;

  constructor(source: string, resolve: Resolve) {
    this.tokens = Array.from(source.matchAll(TOKEN), ([, token = ""]) => token);
    this.resolve = resolve;
    // The parser recurses, and no prompt needs more.
    if (this.tokens.length > 200) throw new Untranslatable();
  }

  whole(): Term {
    const term = this.either();
    if (this.at < this.tokens.length) throw new Untranslatable();
    return term;
  }

  private next(): string {
    return this.tokens[this.at++] ?? "";
  }

  private accept(...choices: string[]): string | undefined {
    return choices.includes(this.tokens[this.at] ?? "") ? this.next() : undefined;
  }

  private expect(token: string): void {
    if (!this.accept(token)) throw new Untranslatable();
  }

  private either(): Term {
    const left = this.both();
    if (!this.accept("or")) return left;
    const right = this.either();
    const value = left.value && right.value && `(${left.value} | default: ${right.value})`;
    return { value, test: `(${left.test} or ${right.test})` };
  }

  private both(): Term {
    const left = this.comparison();
    return this.accept("and") ? { test: `(${left.test} and ${this.both().test})` } : left;
  }

  private comparison(): Term {
    if (this.accept("not")) return { test: `(not ${this.comparison().test})` };
    const left = this.filtered();
    const operator = this.accept("==", "!=", "<", "<=", ">", ">=");
    if (operator) return { test: `(${valueOf(left)} ${operator} ${valueOf(this.filtered())})` };
    const isQuestion = this.accept("is");
    const isNegated = this.accept("not") !== undefined;
    if (isQuestion) {
      this.expect("defined");
      return { test: `(${valueOf(left)} ${isNegated ? "==" : "!="} nil)` };
    }
    if (!isNegated && this.tokens[this.at] !== "in") return left;
    this.expect("in");
    const test = `(${valueOf(this.filtered())} contains ${valueOf(left)})`;
    return { test: isNegated ? `(not ${test})` : test };
  }

  private filtered(): Term {
    let term = this.primary();
    while (this.accept("|")) {
      const filter = JINJA_FILTERS.get(this.next());
      if (!filter) throw new Untranslatable();
      const given = this.parameters().slice(0, filter === "default" ? 1 : undefined);
      if (filter === "join" && given.length === 0) given.push('""');
      term = operand(`(${valueOf(term)} | ${filter}${given.length > 0 ? `: ${given.join(", ")}` : ""})`);
    }
    return term;
  }

  private parameters(): string[] {
    if (!this.accept("(") || this.accept(")")) return [];
    const values = [valueOf(this.either())];
    while (this.accept(",")) values.push(valueOf(this.either()));
    this.expect(")");
    return values;
  }

  private primary(): Term {
    const token = this.next();
    if (token === "(") {
      const inner = this.either();
      this.expect(")");
      return inner;
    }
    if (/^["']./s.test(token)) return operand(liquidString(unquoted(token)));
    const literal = /^\d/.test(token) ? token : LITERALS.get(token.toLowerCase());
    if (literal) return operand(literal);
    if (!/^\w+$/.test(token)) throw new Untranslatable();
    return operand(this.resolve([token, ...this.keys()]));
  }

  private keys(): string[] {
    const opening = this.accept(".", "[");
    if (!opening) return [];
    const token = this.next();
    if (!(opening === "." ? /^\w+$/ : /^\d+$|^["']\w+["']$/).test(token)) throw new Untranslatable();
    if (opening === "[") this.expect("]");
    return [token.replaceAll(/["']/g, ""), ...this.keys()];
  }
}

function bare(liquid: string): string {
  return liquid.startsWith("(") ? liquid.slice(1, -1) : liquid;
}

export function operandIn(source: string, resolve: Resolve): string {
  return valueOf(new Parser(source, resolve).whole());
}

export function valueIn(source: string, resolve: Resolve): string {
  return bare(operandIn(source, resolve));
}

export function testIn(source: string, resolve: Resolve): string {
  return new Parser(source, resolve).whole().test;
}
