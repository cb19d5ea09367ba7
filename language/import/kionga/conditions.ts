import { liquidString } from "../liquid.ts";

/** Our shorthands trim their argument, take quotes off it, and refuse what looks like a template. */
const NOT_PLAIN = /^[\s"']|\{[{%]/;

/** The same pattern, with no brace that a template would open with. */
function withoutTags(pattern: string): string {
  return pattern.replaceAll(/(\\[^{])|\\?\{(?=[{%])/gs, (_brace, other?: string) => other ?? "\\x7b");
}

/** Undefined if Kionga would refuse the expression. */
export function conditionOf(expression: string): string | undefined {
  const [, operator, argument] = /^([^:]*)(?::(.*))?$/s.exec(expression.trim()) ?? [];
  // Our own `empty` also holds for [] and {}.
  if (operator === "empty" && !argument) return '(previous | strip) == ""';
  if (operator === "not_empty" && !argument) return '(previous | strip) != ""';
  if (!argument) return undefined;
  if (operator === "longer_than")
    return /^\s*\d+$/.test(argument) ? `longer_than: ${argument.trim()}` : undefined;
  const lower = argument.toLowerCase();
  const inFull = new Map([
    ["contains", `(previous | downcase) contains ${liquidString(lower)}`],
    ["not_contains", `not ((previous | downcase) contains ${liquidString(lower)})`],
    ["equals", `(previous | strip | downcase) == ${liquidString(lower.trim())}`],
    ["matches", `matches: (?:${withoutTags(argument)})`],
  ]).get(operator ?? "");
  return inFull && (NOT_PLAIN.test(argument) ? inFull : `${operator}: ${argument}`);
}
