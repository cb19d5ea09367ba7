import { LiquidError } from "liquidjs";
import { LIMITS } from "../limits.ts";
import type { Span } from "../problems.ts";
import { didYouMean } from "../suggest.ts";
import { liquid } from "./engine.ts";
import { ARITHMETIC_ADVICE, Malformed, type TemplateFault } from "./expression.ts";

const SIGNS: Record<string, { message: string; replacement: string }> = {
  "=": { message: 'Compare with "==".', replacement: "==" },
  "&&": { message: 'Write "and" in place of "&&".', replacement: "and" },
  "||": { message: 'Write "or" in place of "||".', replacement: "or" },
  "!": { message: 'Write "not" in place of "!".', replacement: "not " },
};

export function withoutPosition(error: Error): string {
  return error.message.replace(/, line:\d+, col:\d+$/, "");
}

export function tooDeep(at: Span): Malformed {
  return new Malformed(`Tags or parentheses nest more than ${LIMITS.nesting} deep.`, at, "too-large");
}

/** Puts what Liquid or our own grammar threw into words for the author. */
export function faultOf(error: unknown, source: string): TemplateFault {
  if (error instanceof Malformed) return error.fault;
  // Liquid's parser recurses, and wraps what it catches.
  if ((error as Error).message.startsWith("Maximum call stack")) return tooDeep({ start: 0, end: 1 }).fault;
  const fault = (
    said: { message: string; replacement?: string },
    start: number,
    length: number,
  ): TemplateFault => ({
    code: "template-syntax",
    ...said,
    within: {
      start: Math.max(0, Math.min(start, source.length - 1)),
      end: Math.min(start + length, source.length),
    },
  });
  if (!LiquidError.is(error))
    return fault({ message: `This cannot be read: ${(error as Error).message}.` }, 0, source.length);

  const cause = withoutPosition(error);
  const { begin, end } = error.token;
  const tag = /^tag "(.*)" not found/.exec(cause)?.[1];
  if (tag !== undefined) {
    const isStray = /^(?:end|els|when)/.test(tag);
    const complaint = isStray ? `"${tag}" does not fit the open tag here.` : `No tag is named "${tag}".`;
    const known = [...Object.keys(liquid.tags), "elsif", "endif", "endfor"];
    return fault(didYouMean(complaint, tag, known), source.indexOf(tag, begin), tag.length);
  }
  if (/^output .* not closed$/s.test(cause)) {
    return fault(
      { message: 'This "{{" is never closed. For literal braces, use {% raw %}…{% endraw %}.' },
      begin,
      2,
    );
  }
  if (cause.startsWith('expected "|" before filter') || cause.startsWith("expected filter name")) {
    const start = source[begin - 2] === "|" ? begin - 2 : begin - 1;
    const sign = /^(?:&&|\|\||\S)/.exec(source.slice(start))?.[0] ?? "";
    const advice = /[-+*/%]/.test(sign) ? ARITHMETIC_ADVICE : `"${sign}" is not expected here.`;
    return fault(SIGNS[sign] ?? { message: advice }, start, sign.length);
  }
  if (cause.startsWith('expected ":" after filter') || cause.startsWith("unexpected character")) {
    const message =
      'A filter is written "| name: argument". To compare its result, use parentheses: (a | size) > 3.';
    return fault({ message }, begin, 1);
  }
  if (cause.startsWith("invalid value expression")) {
    return fault(SIGNS[source[begin] ?? ""] ?? { message: "A name or a value is missing here." }, begin, 1);
  }
  const length = error.name === "TokenizationError" ? 1 : end - begin;
  return fault({ message: `This cannot be read: ${cause}.` }, begin, length);
}
