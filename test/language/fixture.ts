/**
 * Turns the YAML in a test into a project.
 *
 * - `#- name` starts another file. The first is `flow.agent.yaml`.
 * - A file that starts with `- ` is the steps of the workflow `flow`.
 * - `# ^^^ label` marks the text above it, and `#< label` the word or tab that starts that line. Such lines are taken out.
 * - `$0` is the cursor.
 */
import assert from "node:assert/strict";
import { relative, resolve } from "node:path";
import { Project } from "../../language/project/project.ts";
import type { SourceFile } from "../../language/project/source-file.ts";

export const ROOT = resolve("/project");
const MARKERS = /«|»(.*?)¦|\$0/g;

/** Every way of saving a file must give the same results. "Hi" puts emoji on the very line. */
const FORMS: Record<string, (text: string) => string> = {
  LF: (text) => text,
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  BOM: (text) => `\uFEFF${text}`,
  emoji: (text) => `# 🙂\n${text.replaceAll(/\bHi\b/g, "Hi 👋🏽")}`,
};

export interface Mark {
  start: number;
  end: number;
  label: string;
}

export interface Fixture {
  project: Project;
  /** The file with the cursor, else the first. */
  file: SourceFile;
  cursor: number;
  marks: Map<string, Mark[]>;
  /** The files of another fixture, saved in the same form. */
  textsOf(source: string): Record<string, string>;
}

function dedent(text: string): string {
  const lines = text
    .replace(/^\n/, "")
    .replace(/(?<=\n) +$/, "")
    .split("\n");
  const indents = lines.filter((line) => line.trim() !== "").map((line) => line.search(/[^ ]/));
  return lines.map((line) => line.slice(Math.min(...indents))).join("\n");
}

function inlineMarks(text: string): string {
  const lines: { text: string; marks: Mark[] }[] = [];
  for (const line of text.split("\n")) {
    const [, lead, carets = "", label = ""] = /^( *# *)(\^+|<) ?(.*)$/.exec(line) ?? [];
    const above = lines.at(-1);
    if (lead === undefined || !above) lines.push({ text: line, marks: [] });
    else if (carets === "<")
      above.marks.push({
        start: 0,
        end: /^(?:\w+(?::\u00A0\w+)?|`+|\s)?/.exec(above.text)?.[0].length ?? 0,
        label,
      });
    else above.marks.push({ start: lead.length, end: lead.length + carets.length, label });
  }
  const marked = lines.map(({ text: line, marks }) =>
    marks
      .sort((one, other) => other.start - one.start)
      .reduce(
        (all, { start, end, label }) =>
          `${all.slice(0, start)}«${all.slice(start, end)}»${label}¦${all.slice(end)}`,
        line,
      ),
  );
  return marked.join("\n");
}

function asWorkflow(text: string): string {
  if (!text.startsWith("- ")) return text;
  const [steps = "", ...others] = text.split(/^(?=---$)/m);
  const head = "kind: Workflow\nmetadata: { name: flow }\nspec:\n  steps:\n";
  return head + steps.replaceAll(/^(?=.)/gm, "    ") + others.join("");
}

function filesOf(source: string, save: (text: string) => string): [path: string, marked: string][] {
  const [first = "", ...rest] = inlineMarks(dedent(source)).split(/^#- (.+)\n/m);
  const named = first === "" && rest.length > 0 ? rest : ["flow.agent.yaml", first, ...rest];
  return named.flatMap((name, index) =>
    index % 2 === 0 ? [[resolve(ROOT, name), save(asWorkflow(named[index + 1] ?? ""))]] : [],
  );
}

function load(source: string, save: (text: string) => string): Fixture {
  const project = new Project(ROOT, { IS_SET: "yes" });
  const marks = new Map<string, Mark[]>();
  let focus: { file: SourceFile; cursor: number } | undefined;
  for (const [path, marked] of filesOf(source, save)) {
    const file = project.set(path, marked.replaceAll(MARKERS, ""));
    const found: Mark[] = [];
    let [removed, start] = [0, 0];
    focus ??= { file, cursor: 0 };
    for (const { 0: marker, 1: label = "", index } of marked.matchAll(MARKERS)) {
      if (marker === "«") start = index - removed;
      else if (marker === "$0") focus = { file, cursor: index - removed };
      else found.push({ start, end: index - removed, label });
      removed += marker.length;
    }
    marks.set(path, found);
  }
  project.allPaths = new Set(Array.from(project.files.keys(), (path) => project.relative(path)));
  assert.ok(focus);
  const textsOf = (other: string) =>
    Object.fromEntries(filesOf(other, save).map(([path, text]) => [path, text.replaceAll(MARKERS, "")]));
  return { project, marks, textsOf, ...focus };
}

/** Runs the check with LF, with CRLF, with a BOM and with emoji. */
export function inEachForm(source: string, check: (fixture: Fixture) => void): void {
  for (const [form, save] of Object.entries(FORMS)) {
    try {
      check(load(source, save));
    } catch (error) {
      (error as Error).message = `[${form}] ${(error as Error).message}`;
      throw error;
    }
  }
}

/** Compares what was found in each file with its carets. A label `code: words` needs those words after the code. */
export function assertMarks({ project, marks }: Fixture, find: (file: SourceFile) => Mark[]): void {
  for (const [path, expected] of marks) {
    const file = project.files.get(path) as SourceFile;
    const show = ({ start, end, label }: Mark) => {
      const { line, character } = file.positionAt(start);
      return `${relative(ROOT, path)}:${line + 1}:${character + 1} «${file.text.slice(start, end)}» ${label}`;
    };
    const found = find(file).map((mark, index) => {
      const label = expected[index]?.label ?? "";
      const [code, ...words] = label.split(": ");
      const fits = mark.label.startsWith(`${code}: `) && mark.label.includes(words.join(": "));
      return fits ? { ...mark, label } : mark;
    });
    assert.deepEqual(found.map(show), expected.map(show));
  }
}
