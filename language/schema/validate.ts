import type * as z from "zod";
import { isObject, type Json, own, toText, valueAt } from "../json.ts";
import type { Finding } from "../problems.ts";
import { closest, didYouMean, quoteAll } from "../suggest.ts";
import type { Path } from "../yaml/tree.ts";
import { choicesOf, helpOf, keysOf, schemaAt } from "./walk.ts";

type Issue = z.core.$ZodIssue;

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  object: "a mapping",
  record: "a mapping",
  array: "a list",
};

/** Keys that other tools have taught people to write. Each applies in a mapping that has the key `beside`. */
const HABITS: Record<string, { beside: string; advice: string }> = {
  next: { beside: "routes", advice: 'Write "routes: { default: STEP }".' },
  tools: { beside: "system", advice: 'Only a step with "kind: AutonomousAgent" has tools.' },
  system: { beside: "steering", advice: 'The instructions of an AutonomousAgent are its "steering".' },
  base_url: { beside: "api_base", advice: 'The server\'s address is "api_base".' },
};

function describe(value: Json): string {
  if (value === null) return "empty";
  if (typeof value === "object") return Array.isArray(value) ? "a list" : "a mapping";
  return typeof value === "string" ? "text" : String(value);
}

export function labelOf(path: Path): string {
  const key = path.findLast((part) => typeof part === "string");
  if (key === undefined) return "This";
  return typeof path.at(-1) === "number" ? `Each item of "${key}"` : `"${key}"`;
}

function wrongType(expected: string[], path: Path, value: Json): Finding {
  const wanted = [...new Set(expected.map((type) => TYPE_NAMES[type] ?? type))].join(" or ");
  const message = `${labelOf(path)} must be ${wanted}, but is ${describe(value)}.`;
  const finding = { code: "invalid-value", path, message } as const;
  if (expected.includes("string") && (typeof value === "number" || typeof value === "boolean"))
    return { ...finding, message: `${message} Put it in quotes.`, rewrite: (written) => `"${written}"` };
  // `when: contains: x` cannot be written, so `when: {contains: x}` is what people try next.
  const [entry, ...others] = isObject(value) && path.at(-1) === "when" ? Object.entries(value) : [];
  if (entry && others.length === 0)
    return { ...finding, message: `${message} Write it as text: "${entry[0]}: ${toText(entry[1])}".` };
  const meant = typeof value === "string" ? retyped(value, expected) : undefined;
  return meant === undefined ? finding : { ...finding, rewrite: () => meant };
}

/** The YAML for a text that plainly stands for a value of the expected type. */
function retyped(text: string, expected: string[]): string | undefined {
  if (expected.includes("boolean") && /^(?:true|yes|on)$/i.test(text)) return "true";
  if (expected.includes("boolean") && /^(?:false|no|off)$/i.test(text)) return "false";
  if (expected.includes("number") && /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/.test(text)) return text;
  return expected.includes("array") && /^[\w.]+(?:, *[\w.]+)*$/.test(text) ? `[${text}]` : undefined;
}

function boundMessage(issue: z.core.$ZodIssueTooBig | z.core.$ZodIssueTooSmall, path: Path): string {
  const isLow = issue.code === "too_small";
  if (isLow && (issue.origin === "string" || issue.origin === "array"))
    return `${labelOf(path)} must not be empty.`;
  const relation = isLow ? (issue.inclusive ? "at least" : "more than") : "at most";
  return `${labelOf(path)} must be ${relation} ${isLow ? issue.minimum : issue.maximum}.`;
}

class Validation {
  private readonly schema: z.ZodType;
  private readonly value: Json;

  constructor(schema: z.ZodType, value: Json) {
    this.schema = schema;
    this.value = value;
  }

  findings(issue: Issue, prefix: Path): Finding[] {
    const path = [...prefix, ...(issue.path as Path)];
    const value = valueAt(this.value, path);
    if (value === undefined) return this.missing(path);
    switch (issue.code) {
      case "unrecognized_keys":
        return issue.keys.map((key) => this.unknownKey(path, key));
      case "invalid_type":
        return [this.withShape(wrongType([issue.expected], path, value), issue.expected)];
      case "invalid_value": {
        const complaint = `${labelOf(path)} cannot be ${value === null ? "empty" : JSON.stringify(value)}.`;
        const choices = issue.values.map(String);
        const said = didYouMean(complaint, toText(value), choices, `Use one of ${quoteAll(choices)}.`);
        return [{ code: "invalid-value", path, ...said }];
      }
      case "too_big":
      case "too_small":
        return [{ code: "invalid-value", path, message: boundMessage(issue, path) }];
      case "invalid_union": {
        const expected = issue.errors.map(([first]) =>
          first?.code === "invalid_type" && first.path.length === 0 ? first.expected : undefined,
        );
        // The form of the right shape says most; a list is taken for the list form.
        const fitting = Array.isArray(value) ? expected.lastIndexOf(undefined) : expected.indexOf(undefined);
        if (fitting === -1) return [wrongType(expected as string[], path, value)];
        return (issue.errors[fitting] ?? []).flatMap((inner) => this.findings(inner, path));
      }
      case "invalid_key":
        return [
          { code: "invalid-value", path, onKey: true, message: issue.issues[0]?.message ?? issue.message },
        ];
      default:
        return [{ code: "invalid-value", path, message: issue.message }];
    }
  }

  private keysAt(path: Path): string[] {
    const schema = schemaAt(this.schema, path);
    return schema ? Object.keys(keysOf(schema)) : [];
  }

  /** A bare value where a mapping belongs: says what the mapping holds. */
  private withShape(finding: Finding, expected: string): Finding {
    const schema = schemaAt(this.schema, finding.path);
    if (!schema || (expected !== "object" && expected !== "record")) return finding;
    const keys = Object.keys(keysOf(schema));
    const shape = keys.length > 0 ? `Its keys are ${keys.join(", ")}.` : helpOf(schema);
    return shape ? { ...finding, message: `${finding.message} ${shape}` } : finding;
  }

  private missing(path: Path): Finding[] {
    const parent = path.slice(0, -1);
    const key = String(path.at(-1));
    const known = this.keysAt(parent);
    const written = Object.keys(valueAt(this.value, parent) ?? {});
    // A misspelling of it is reported already.
    if (written.some((other) => !known.includes(other) && closest(other, known) === key)) return [];
    const schema = schemaAt(this.schema, path);
    const choices = schema ? choicesOf(schema) : [];
    const advice = choices.length > 1 ? `Use one of ${quoteAll(choices)}.` : schema && helpOf(schema);
    const addition = { title: `Add "${key}"`, path: parent, keys: [key], value: choices[0] ?? null };
    return [
      {
        code: "missing-key",
        path: parent,
        onKey: true,
        message: `"${key}" is missing. ${advice ?? ""}`.trim(),
        addition,
      },
    ];
  }

  private unknownKey(parent: Path, key: string): Finding {
    const known = this.keysAt(parent);
    const written = valueAt(this.value, parent) ?? {};
    const unused = known.filter((other) => !Object.hasOwn(written as object, other));
    const holders = known.filter((other) => this.keysAt([...parent, other]).includes(key));
    const inner = holders.find((other) => !unused.includes(other));
    // An optional mapping that merely has such a key is no likelier a place than any other.
    const lacking = holders.find(
      (other) => !schemaAt(this.schema, [...parent, other])?.safeParse(undefined).success,
    );
    const isSchema = known.includes("$defs");
    const habit = own(HABITS, key);
    let advice = `The keys here are ${known.join(", ")}.`;
    if (inner) advice = `It belongs inside "${inner}": indent it.`;
    else if (parent.length > 0 && this.keysAt(parent.slice(0, -1)).includes(key))
      advice = `It belongs beside "${parent.at(-1)}": indent it less.`;
    else if (lacking) advice = `It belongs inside "${lacking}": add that key above it.`;
    else if (isSchema)
      advice = `If it is a field, write "properties: { ${key}: { type: … } }". This is a JSON Schema, whose keys are ${known.join(", ")}.`;
    else if (habit && known.includes(habit.beside)) advice = habit.advice;
    const said = didYouMean(`"${key}" is not a key here.`, key, unused, advice);
    return { code: "unknown-key", path: [...parent, key], onKey: true, ...said };
  }
}

export function validate(schema: z.ZodType, value: Json): Finding[] {
  // Compiling a fast path for each schema costs more than it saves on files of any usual size.
  const { error } = schema.safeParse(value, { jitless: true });
  const validation = new Validation(schema, value);
  return error?.issues.flatMap((issue) => validation.findings(issue, [])) ?? [];
}
