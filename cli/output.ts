import { once } from "node:events";
import { relative, sep } from "node:path";
import { styleText } from "node:util";

export const EXIT = { success: 0, failed: 1, refused: 2, waiting: 3 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

export interface Printing {
  json?: boolean;
}

type Style = Parameters<typeof styleText>[0];

export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return styleText(style, text, { stream });
}

/** A terminal would obey the control codes in a model's reply. */
export function harmless(text: string, stream: NodeJS.WriteStream): string {
  return stream.isTTY ? text.replaceAll(/(?![\n\t])\p{Cc}/gu, "") : text;
}

export function print(text: string): void {
  process.stdout.write(text.endsWith("\n") ? text : `${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** The same text for a list that may be longer than any one text can be. It has at least one item. */
export async function printJsonList(items: unknown[]): Promise<void> {
  function* pieces(): Generator<string> {
    for (const [index, item] of items.entries())
      yield `${index === 0 ? "[" : ","}${JSON.stringify([item], null, 2).slice(1, -2)}`;
    yield "\n]\n";
  }
  for (const piece of pieces()) {
    if (!process.stdout.writable) return;
    if (!process.stdout.write(piece)) await once(process.stdout, "drain").catch(() => undefined);
  }
}

export function printProgress(text: string): void {
  process.stderr.write(`${text}\n`);
}

export function shownPath(path: string): string {
  return relative(process.cwd(), path).replaceAll(sep, "/") || ".";
}

export function table(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
  );
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function tally(problems: { severity: string }[]): string {
  const errors = problems.filter(({ severity }) => severity === "error").length;
  return `${plural(errors, "error")} and ${plural(problems.length - errors, "warning")}`;
}

/** Only the message, with paths as the user typed them. */
export function printRefusal(error: Error): void {
  const here = process.cwd() + sep;
  printProgress(
    error.message
      .split("\n")
      .map((line) => (line.startsWith(here) ? line.slice(here.length) : line))
      .join("\n"),
  );
}
