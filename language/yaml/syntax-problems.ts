import type { YAMLError } from "yaml";
import type { Problem } from "../problems.ts";
import { lineEnd, lineStart } from "./lines.ts";

const QUOTE_ADVICE = 'If the value holds ": ", put it in quotes; otherwise check the indentation.';

const MESSAGES: Partial<Record<YAMLError["code"], string>> = {
  TAB_AS_INDENT: "YAML does not allow tabs in indentation. Indent with spaces.",
  BLOCK_AS_IMPLICIT_KEY: `A second key starts inside this value. ${QUOTE_ADVICE}`,
  MULTILINE_IMPLICIT_KEY:
    'This line is neither "key: value" nor part of the value above. Add the colon, or indent it.',
  BAD_DQ_ESCAPE: "Inside double quotes a backslash starts an escape. Double it, or use single quotes.",
};

export function syntaxProblem(text: string, error: YAMLError): Problem {
  if (error.code === "RESOURCE_EXHAUSTION") {
    return {
      code: "too-large",
      message: "The values nest too deeply.",
      start: error.pos[0],
      end: error.pos[1],
    };
  }
  // An unclosed quote or bracket is reported after the text; mark the last line that has some.
  let start = Math.min(error.pos[0], text.length);
  if (start === text.length) start = Math.max(0, text.trimEnd().length - 1);
  const end = Math.max(start + 1, Math.min(error.pos[1], lineEnd(text, start)));
  const problem: Problem = {
    code: "yaml-syntax",
    message: MESSAGES[error.code] ?? `This is not valid YAML: ${error.message}.`,
    start,
    end: Math.min(end, text.length),
  };
  if (
    error.code === "BLOCK_AS_IMPLICIT_KEY" &&
    /^\s*(?:- +)?[\w-]+: +$/.test(text.slice(lineStart(text, start), start))
  ) {
    problem.fix = quoting(text, start, lineEnd(text, start));
  }
  return problem;
}

function quoting(text: string, start: number, end: number): Problem["fix"] {
  // A formatter that took the template for a mapping has spread its braces.
  const value = text.slice(start, end).trimEnd();
  const mended = value.replaceAll(/\{ +\{/g, "{{").replaceAll(/\} +\}/g, "}}");
  const quoted = /["\\]/.test(mended) ? `'${mended.replaceAll("'", "''")}'` : `"${mended}"`;
  return { title: "Put the value in quotes", edits: [{ start, end: start + value.length, text: quoted }] };
}

export function startsTemplate(text: string, offset: number): boolean {
  return /^\{(?: *\{|%)/.test(text.slice(offset, offset + 8));
}

/** `mappingEnd` bounds the value inside a flow collection; elsewhere the rest of the line belongs to it. */
export function unquotedTemplate(text: string, start: number, mappingEnd?: number): Problem {
  const value = text.slice(start, mappingEnd ?? lineEnd(text, start)).replace(/(?<=\}) +#[^}]*$/, "");
  const end = start + value.trimEnd().length;
  return {
    code: "unquoted-template",
    message: 'YAML reads a value that starts with "{" as a mapping. Put the template in quotes: "{{ … }}".',
    start,
    end,
    fix: quoting(text, start, end),
  };
}
