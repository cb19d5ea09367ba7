import { type Document, isCollection, visit, type YAMLError } from "yaml";
import type { Problem } from "../problems.ts";
import { lineEnd, lineStart } from "./lines.ts";

const MESSAGES: Partial<Record<YAMLError["code"], string>> = {
  TAB_AS_INDENT: "YAML does not allow tabs in indentation. Indent with spaces.",
  BAD_INDENT: "This line is out of line with the keys or items above it. Check its indentation.",
  BLOCK_AS_IMPLICIT_KEY:
    'A second key starts inside this value. If the value holds ": ", put it in quotes; otherwise check the indentation of the next line.',
  MULTILINE_IMPLICIT_KEY:
    'This line is neither "key: value" nor part of the value above. Add the colon, or indent it.',
  BAD_DQ_ESCAPE: "Inside double quotes a backslash starts an escape. Double it, or use single quotes.",
  TAG_RESOLVE_FAILED:
    'YAML reads a word that starts with "!" as a tag. If the value is text, put it in quotes.',
  BAD_SCALAR_START: "A value cannot start with this character. If it is text, put it in quotes.",
};
const CLOSERS: Record<string, string> = { '"': '"', "'": "'", "{": "}", "[": "]" };

/** The parser notices an open quote or bracket only where it gives up, which may be many lines on. */
function unclosed(text: string, document: Document.Parsed, noticedAt: number): Problem | undefined {
  let start: number | undefined;
  visit(document, {
    Node(_key, node) {
      const [from = Infinity, to] = node.range ?? [];
      if (from > noticedAt || (isCollection(node) && !node.flow)) return;
      const source = text.slice(from, to).trimEnd();
      const closer = CLOSERS[source[0] ?? ""];
      if (closer && (source.length === 1 || !source.endsWith(closer))) start = from;
    },
  });
  if (start === undefined) return undefined;
  const opener = text[start] ?? "";
  const at = start + text.slice(start, lineEnd(text, start)).trimEnd().length;
  const closer = `${text.startsWith("{ ", start) ? " " : ""}${CLOSERS[opener]}`;
  return {
    code: "yaml-syntax",
    message: `This ${opener} is never closed, or the lines after it are not indented enough.`,
    start,
    end: start + 1,
    fix: { title: `Add the closing ${CLOSERS[opener]}`, edits: [{ start: at, end: at, text: closer }] },
  };
}

/** The fix is a guess, for the caller to try. */
export function syntaxProblem(text: string, document: Document.Parsed, error: YAMLError): Problem {
  const [from, to] = error.pos;
  const open = /^Missing closing|^Flow .* end with/.test(error.message) && unclosed(text, document, from);
  if (open) return open;

  // Some errors are placed in the white space before their cause, or after the text.
  const ahead = error.code === "TAB_AS_INDENT" ? 0 : text.slice(from).search(/\S/);
  const start = ahead === -1 ? Math.max(0, text.trimEnd().length - 1) : from + ahead;
  const rest = text.slice(start, lineEnd(text, start));
  const word = /^(?:\\.|[^\s:,]+|.?)/u.exec(rest)?.[0] ?? "";
  const marked = error.code === "BLOCK_AS_IMPLICIT_KEY" ? rest.split(/:(?:\s|$)/)[0] || word : word;
  const problem: Problem = {
    code: "yaml-syntax",
    message: MESSAGES[error.code] ?? `This is not valid YAML: ${error.message}.`,
    start,
    end: start + Math.min(rest.length, Math.max(marked.length, to - start)),
  };
  if (rest.startsWith("```")) problem.message = "This is a Markdown fence, not YAML. Remove the line.";
  else if (rest.includes(":\u00A0"))
    problem.message = "A no-break space follows this colon. Type a plain space.";
  const head = text.slice(lineStart(text, start), start);
  if (error.code === "BAD_DQ_ESCAPE") {
    problem.fix = { title: "Double the backslash", edits: [{ start, end: start, text: "\\" }] };
  } else if (/^\s*(?:- +)?[\w-]+: +$/.test(head)) problem.fix = quoting(text, start, valueEnd(text, start));
  else if (head.endsWith("$") && rest.startsWith("{")) {
    problem.message = "Inside braces or brackets, a value with ${…} needs quotes.";
  }
  return problem;
}

/** The end of the line, but for a comment. A "#" before the last closing braces is part of the template. */
function valueEnd(text: string, start: number): number {
  const line = text.slice(start, lineEnd(text, start));
  const searched = line.lastIndexOf("}") + 1;
  const comment = line.slice(searched).search(/\s#/);
  return start + line.slice(0, comment === -1 ? undefined : searched + comment).trimEnd().length;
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
  const end = mappingEnd ?? valueEnd(text, start);
  return {
    code: "unquoted-template",
    message: 'YAML reads a value that starts with "{" as a mapping. Put the template in quotes: "{{ … }}".',
    start,
    end,
    fix: quoting(text, start, end),
  };
}
