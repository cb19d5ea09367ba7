/** A Jinja or Nunjucks prompt, as Liquid. What cannot be translated stays as text, and is reported. */
import { literally } from "../../templates/literally.ts";
import { compileTemplate } from "../../templates/template.ts";
import type { Place } from "../field.ts";
import { textBeforeTag } from "../liquid.ts";
import type { Translation } from "../translation.ts";
import { operandIn, type Resolve, testIn, Untranslatable, valueIn } from "./jinja-expression.ts";

/** No part runs on past another opening, so an unclosed one costs no second reading of the text. */
const PARTS =
  /(\{%-?\s*raw\s*-?%\}(?:(?!\{%-?\s*raw).)*?\{%-?\s*endraw\s*-?%\}|\{#(?:(?!\{#).)*?#\}|\{\{(?:(?!\{\{).)*?\}\}|\{%(?:(?!\{%).)*?%\})/s;

/** The Liquid for a name that the source gives, or undefined for one that is empty here. */
export type Names = (path: string[]) => string | undefined;

function tagOf(body: string, resolve: Resolve, locals: Set<string>): string {
  const [, word = "", rest = ""] = /^(\w*)\s*(.*)$/s.exec(body) ?? [];
  if (["else", "endif", "endfor"].includes(word) && rest === "") return word;
  if (word === "if" || word === "elif") return `${word === "if" ? "if" : "elsif"} ${testIn(rest, resolve)}`;
  const [, name, link, source = ""] = /^(\w+)\s*(=|\bin\b)(.*)$/s.exec(rest) ?? [];
  if (name === undefined || word !== (link === "=" ? "set" : "for")) throw new Untranslatable();
  const tag =
    word === "set"
      ? `assign ${name} = ${valueIn(source, resolve)}`
      : `for ${name} in ${operandIn(source, resolve)}`;
  locals.add(name);
  return tag;
}

export function liquidOf(text: string, names: Names, place: Place, translation: Translation): string {
  const locals = new Set<string>();
  const resolve: Resolve = (path) => {
    const [name = ""] = path;
    if (name === "loop") throw new Untranslatable();
    const known = locals.has(name) ? path.join(".") : names(path);
    if (known === undefined)
      translation.note("changed", place, `\`${path.join(".")}\` is always empty here.`);
    return known ?? "nil";
  };
  const translate = (part: string): string | undefined => {
    const [, opening, before, body = "", after] = /^(\{[{%])(-?)(.*?)(-?)[%}]\}$/s.exec(part) ?? [];
    try {
      return opening === "{{"
        ? `{{${before} ${valueIn(body, resolve)} ${after}}}`
        : `{%${before} ${tagOf(body.trim(), resolve, locals)} ${after}%}`;
    } catch (error) {
      if (error instanceof Untranslatable) return undefined;
      throw error;
    }
  };
  const build = (withTags: boolean): string | undefined => {
    let [template, pending] = ["", ""];
    for (const [index, part] of text.split(PARTS).entries()) {
      const raw = /^\{%-?\s*raw\s*-?%\}(.*)\{%-?\s*endraw/s.exec(part)?.[1];
      if (index % 2 === 0 || raw !== undefined) pending += raw ?? part;
      else if (!part.startsWith("{#")) {
        const isTag = part.startsWith("{%");
        const liquid = isTag && !withTags ? undefined : translate(part);
        if (liquid !== undefined) [template, pending] = [template + textBeforeTag(pending) + liquid, ""];
        else if (isTag && withTags) return undefined;
        else {
          pending += part;
          const what = isTag ? "The prompt's `{% %}` tags stay" : "A `{{ }}` of the prompt stays";
          translation.note(
            "todo",
            place,
            `${what} as text, for want of a translation. Rewrite that in Liquid.`,
          );
        }
      }
    }
    return template + literally(pending);
  };
  // Tags come in pairs, so one that cannot be translated takes the others with it.
  const whole = build(true);
  if (whole !== undefined && !compileTemplate(whole).fault) return whole;
  locals.clear();
  return build(false) ?? "";
}
