import type { Json } from "./json.ts";
import type { Path } from "./yaml/tree.ts";

export type Severity = "error" | "warning" | "info";

/** Every check, by its stable code. `docs/checks.md` is generated from this table. */
export const CHECKS = {
  "unreadable-file": ["error", "The file is not UTF-8, or cannot be read."],
  "foreign-format": [
    "info",
    "The file is another system's, and can be imported. This stands in for its errors.",
  ],
  "too-large": ["error", "The file passes a limit on its size or on what it holds."],
  "yaml-syntax": ["error", "The text is not valid YAML."],
  "duplicate-key": ["error", "A mapping has the same key twice."],
  "unquoted-template": ["error", "A value starts with `{{` but has no quotes, so YAML reads a mapping."],
  "spread-braces": [
    "warning",
    "A text holds `{ { name } }`, as a formatter leaves it, which is no template.",
  ],
  "single-braces": ["warning", "A text holds `{input}` or `${input}`, which is no template."],
  "unknown-key": ["error", "A key that means nothing in this place."],
  "missing-key": ["error", "A required key is absent."],
  "invalid-value": ["error", "A value of the wrong type, or out of range."],
  "duplicate-name": ["error", "Two steps, cases or documents have one name."],
  "unknown-step": ["error", "A route, template or test names a step that does not exist."],
  "unknown-resource": ["error", "No model, connection or workflow has this name."],
  "unusable-resource": ["error", "The model, connection or workflow is disabled, ambiguous or has errors."],
  "unknown-file": ["error", "The project has no file at this path."],
  "recursive-workflow": ["error", "A workflow calls itself, directly or through others."],
  "unknown-tool": ["error", "A supervisor's rule or a test names a tool that the agent does not have."],
  "invalid-tool": ["error", "The step cannot be an agent's tool."],
  "undescribed-tool": ["warning", "A tool has no description, so the model must guess what it is for."],
  "unrouted-signal": ["error", "The step can give a signal that has no route."],
  "impossible-signal": ["error", "A route or mock names a signal that the step never gives."],
  "ambiguous-next": ["error", "A step would run on into one that something else leads to. Write the route."],
  "unreachable-step": ["warning", "No route leads to the step."],
  "endless-loop": ["error", "No route leaves the loop."],
  "mixed-loop-route": ["error", "A list inside a loop names steps both inside and outside it."],
  "starving-join": ["warning", "A Join requires all branches, but one of them may not arrive."],
  "parallel-writers": ["error", "Steps that run side by side write the same name."],
  "two-responses": ["error", "One run can reach two Responses."],
  "template-syntax": ["error", "A template or condition is malformed, or would not mean what it seems to."],
  "invalid-regex": ["error", "A regular expression is not valid RE2."],
  "invalid-url": ["error", "A URL is malformed, or lets a value choose its host."],
  "unbound-value": [
    "error",
    "A `{{ … }}` in SQL stands where no parameter can: in quotes, in a comment or as a name.",
  ],
  "unknown-name": ["error", "A template reads a name that nothing writes."],
  "misspelt-name": ["warning", "A name is taken for an input field, but is close to a known name."],
  "name-not-visible": ["error", "The name is written only later, on another branch or by a parallel step."],
  "maybe-unset": ["warning", "The name is set on some paths only, and is read without a guard."],
  "unknown-field": ["error", "The value's type is known and has no such field."],
  "reserved-name": ["error", "A step writes a built-in name."],
  "shadowed-input": [
    "warning",
    "An input field has the name of a built-in, which is what the template reads.",
  ],
  "literal-secret": ["warning", "A credential is written out in the file."],
  "unset-variable": ["warning", "A `${NAME}` has no value here and no fallback."],
  "unexpanded-variable": ["warning", "A `${NAME}` stands in a workflow, where it stays as it is."],
  "missing-price": ["error", "`max_cost` is set, but a model has no `price` or list price."],
  "invalid-case-file": ["error", "The file under `cases_from` cannot be read, or one of its cases is wrong."],
  "empty-expectation": ["error", "A test case expects nothing, so it could never fail."],
} as const satisfies Record<string, readonly [Severity, string]>;

export type ProblemCode = keyof typeof CHECKS;

/** Offsets in UTF-16 units. */
export interface Span {
  start: number;
  end: number;
}

/** What a check found, placed by a path of keys, so that it stays true while other text moves. */
export interface Finding {
  code: ProblemCode;
  message: string;
  path: Path;
  /** Mark the last key of the path rather than its value. */
  onKey?: boolean;
  /** Mark only this part of the text value. */
  within?: Span;
  /** A quick fix: the text to put in place of the marked one. */
  replacement?: string;
  /** A quick fix: the YAML to put in place of the whole value as it is written, quotes and all. */
  rewrite?: (written: string) => string;
  /** A quick fix: the text to add at an offset of the text value. */
  insertion?: { title: string; at: number; text: string };
  /** A quick fix: the key to add, below the mapping at `path`. */
  addition?: { title: string; path: Path; keys: string[]; value: Json };
}

export interface TextEdit extends Span {
  text: string;
}

export interface Problem extends Span {
  code: ProblemCode;
  message: string;
  fix?: { title: string; edits: TextEdit[] };
}

export function severityOf(problem: { code: ProblemCode }): Severity {
  return CHECKS[problem.code][0];
}

export function isError(problem: { code: ProblemCode }): boolean {
  return severityOf(problem) === "error";
}

export function under(prefix: Path, finding: Finding): Finding {
  const { addition } = finding;
  return {
    ...finding,
    path: [...prefix, ...finding.path],
    addition: addition && { ...addition, path: [...prefix, ...addition.path] },
  };
}

/** The user can put this right. Its message is shown as it is, never with a stack. */
export class UserError extends Error {}
