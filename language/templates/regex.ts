import { RE2JS } from "re2js";
import { remembered } from "../remembered.ts";

const compile = remembered((pattern: string) => RE2JS.compile(pattern));

/** Users' patterns run in linear time. Throws on a malformed one. */
export function regexFinds(pattern: string, text: string): boolean {
  return compile(pattern).matcher(text).find();
}

export function regexFault(pattern: string): string | undefined {
  try {
    compile(pattern);
    return undefined;
  } catch (error) {
    const cause = (error as Error).message.replace("error parsing regexp: ", "");
    return `This is not a valid pattern: ${cause}. Patterns are RE2, without lookaround or back-references.`;
  }
}

export function regexReplace(pattern: string, text: string, replacement: string): string {
  return compile(pattern).matcher(text).replaceAll(RE2JS.quoteReplacement(replacement));
}

export function regexGroups(pattern: string): { count: number; names: string[] } {
  const compiled = compile(pattern);
  return { count: compiled.groupCount(), names: Object.keys(compiled.namedGroups()) };
}

/** For each match in turn, a reader of its groups. Group 0 is the whole match. */
export function* regexMatches(
  pattern: string,
  text: string,
): Generator<(group: string | number) => string | null> {
  const matcher = compile(pattern).matcher(text);
  while (matcher.find()) yield (group) => matcher.group(group);
}
