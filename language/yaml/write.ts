/** Writes values as the YAML that the examples use. */
import { isObject, type Json } from "../json.ts";
import { writeKey, writeScalar } from "./edits.ts";

/** Text that a literal block holds exactly, with no indicator but `-`. */
const FITS_BLOCK = /^(?=\S)(?:[^\p{Cc}\u2028\u2029\uFEFF]|[\n\t])*\S\n?$/u;

export function writeInline(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(writeInline).join(", ")}]`;
  if (!isObject(value)) return value === null ? "null" : writeScalar(value);
  const entries = Object.entries(value).map(([key, inner]) => `${writeKey(key)}: ${writeInline(inner)}`);
  return entries.length > 0 ? `{ ${entries.join(", ")} }` : "{}";
}

function isShort(key: string, value: Json): boolean {
  if (Array.isArray(value)) return value.every((item) => typeof item !== "object");
  return !isObject(value) || key === "routes" || ["", "x,y"].includes(Object.keys(value).join());
}

/** What follows `key:` on its line, then the lines below it, which are indented from the key. */
export function writeValue(key: string, value: Json, indent: string, asBlock = false): [string, ...string[]] {
  const indented = (lines: string[]): string[] => lines.map((line) => line && indent + line);
  if (typeof value === "string" && (asBlock || value.includes("\n")) && FITS_BLOCK.test(value))
    return [value.endsWith("\n") ? " |" : " |-", ...indented(value.replace(/\n$/, "").split("\n"))];
  if (isShort(key, value)) return [` ${writeInline(value)}`];
  return ["", ...indented(writeBlock(value, indent))];
}

export function writeEntry(key: string, value: Json, indent: string): string[] {
  const [head, ...below] = writeValue(key, value, indent);
  return [`${writeKey(key)}:${head}`, ...below];
}

export function writeItem(value: Json, indent: string): string[] {
  const [first, ...rest] = isShort("", value) ? [writeInline(value)] : writeBlock(value, indent);
  return [`- ${first}`, ...rest.map((line) => line && `  ${line}`)];
}

function writeBlock(value: Json, indent: string): string[] {
  return Array.isArray(value)
    ? value.flatMap((item) => writeItem(item, indent))
    : Object.entries(value ?? {}).flatMap(([key, inner]) => writeEntry(key, inner, indent));
}
