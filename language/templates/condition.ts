import { Value } from "liquidjs";
import { own } from "../json.ts";
import { remembered } from "../remembered.ts";
import { didYouMean } from "../suggest.ts";
import { liquid } from "./engine.ts";
import { type Expression, Malformed, wholeExpressionOf } from "./expression.ts";
import { faultOf } from "./faults.ts";
import { collectReads, type Read, readerFor } from "./reads.ts";
import { regexFault, regexFinds } from "./regex.ts";
import { type Compiled, hasTemplate } from "./template.ts";

export interface CompiledExpression extends Compiled {
  expression?: Expression;
}

export interface Condition extends CompiledExpression {
  /** A shorthand's test of `previous`, as text. */
  test?: (previous: string) => boolean;
}

export function containsText(whole: string, part: string): boolean {
  return whole.toLowerCase().normalize().includes(part.toLowerCase().normalize());
}

export function equalsText(one: string, other: string): boolean {
  return one.trim().toLowerCase().normalize() === other.trim().toLowerCase().normalize();
}

function isEmpty(previous: string): boolean {
  return ["", "[]", "{}"].includes(previous.trim());
}

function isLongerThan(previous: string, length: number): boolean {
  // A character takes at most two units, so only a text near the bound needs counting.
  return previous.length > length * 2 || Array.from(previous).length > length;
}

export const SHORTHANDS: Record<string, (previous: string, argument: string) => boolean> = {
  contains: containsText,
  not_contains: (previous, argument) => !containsText(previous, argument),
  equals: equalsText,
  matches: (previous, argument) => regexFinds(argument, previous),
  longer_than: (previous, argument) => isLongerThan(previous, Number(argument)),
};

/** A bare expression, such as `steps.order.total`. It may also be written inside one `{{ }}`. */
export const compileExpression = remembered((source: string): CompiledExpression => {
  const reads: Read[] = [];
  try {
    const wrapped = /^(\s*\{\{)((?:(?!\}\}).)*)\}\}\s*$/s.exec(source);
    const start = wrapped?.[1]?.length ?? 0;
    const end = wrapped ? start + (wrapped[2]?.length ?? 0) : source.length;
    const braces = wrapped
      ? -1
      : source.replaceAll(/"[^"]*"|'[^']*'/g, (text) => " ".repeat(text.length)).indexOf("{{");
    if (braces !== -1) {
      throw new Malformed("A condition reads names without braces: amount > 50.", {
        start: braces,
        end: braces + 2,
      });
    }
    const expression = wholeExpressionOf(
      new Value(readerFor(source, [start, end]).readFilteredValue(), liquid),
    );
    collectReads(expression, false, { reads, locals: new Set() });
    return { expression, reads };
  } catch (error) {
    return { reads, fault: faultOf(error, source) };
  }
});

function shorthand(source: string, name: string, written: string): Condition {
  const test = own(SHORTHANDS, name);
  const start = source.indexOf(name);
  if (!test) {
    const known = Object.keys(SHORTHANDS);
    const said = didYouMean(
      `No shorthand is named "${name}".`,
      name,
      known,
      `Use one of ${known.join(", ")}.`,
    );
    throw new Malformed(said, { start, end: start + name.length });
  }
  const argument = written.trim().replace(/^"([^"]*)"$|^'([^']*)'$/, "$1$2");
  const at = { start: source.length - written.trimStart().length, end: source.trimEnd().length };
  if (argument === "")
    throw new Malformed(`"${name}:" needs something after the colon.`, { start, end: at.end });
  if (hasTemplate(argument)) {
    throw new Malformed("A shorthand takes plain text. To use a name, write: previous contains name.", at);
  }
  if (name === "longer_than" && !/^\d+$/.test(argument))
    throw new Malformed("This must be a whole number.", at);
  const fault = name === "matches" ? regexFault(argument) : undefined;
  if (fault) throw new Malformed(fault, at, "invalid-regex");
  return { reads: [], test: (previous) => test(previous, argument) };
}

export const compileCondition = remembered((source: string): Condition => {
  if (source.trim() === "empty") return { reads: [], test: isEmpty };
  if (source.trim() === "not_empty") return { reads: [], test: (previous) => !isEmpty(previous) };
  const [, name, argument = ""] = /^\s*(\w+):(.*)$/s.exec(source) ?? [];
  if (name === undefined) return compileExpression(source);
  try {
    return shorthand(source, name, argument);
  } catch (error) {
    return { reads: [], fault: faultOf(error, source) };
  }
});
