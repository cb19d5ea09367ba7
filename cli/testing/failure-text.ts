import type { AssertionFailure } from "../../protocol/results.ts";
import { shortened } from "../../protocol/shorten.ts";

const LONGEST_SHOWN = 2000;

function shown(text: string, indent: string): string {
  const cut = shortened(text, LONGEST_SHOWN);
  return cut.trimEnd().replaceAll("\n", `\n${indent}`);
}

export function failureText(id: string, failure: AssertionFailure): string {
  const { file, line, column, message, expected, actual, diff } = failure;
  const head = `${file}:${line}:${column}: ${id}: ${message}`;
  if (diff !== undefined) return `${head}\n  ${shown(diff, "  ")}`.trimEnd();
  const indent = " ".repeat("  expected: ".length);
  return `${head}\n  expected: ${shown(expected, indent)}\n  actual:   ${shown(actual, indent)}`;
}
