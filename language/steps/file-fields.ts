import { posix } from "node:path";
import * as z from "zod";
import { own } from "../json.ts";
import type { Finding } from "../problems.ts";
import { pathFault } from "../project/files.ts";
import { reference } from "../schema/roles.ts";

export const DELIMITERS = [",", ";", "\t", "|"] as const;
export type Delimiter = (typeof DELIMITERS)[number];

export const fileFields = {
  connection: reference("Connection")
    .optional()
    .describe("A `Connection` of type `storage`. Without one, paths start at the project's folder."),
  delimiter: z.enum(DELIMITERS).optional(),
};

const BY_EXTENSION = {
  ".csv": "csv",
  ".tsv": "csv",
  ".json": "json",
  ".jsonl": "jsonl",
  ".ndjson": "jsonl",
  ".pdf": "document",
  ".docx": "document",
  ".html": "document",
  ".htm": "document",
} as const;

export function formatByName(path: string): (typeof BY_EXTENSION)[keyof typeof BY_EXTENSION] | "text" {
  return own(BY_EXTENSION, posix.extname(path).toLowerCase()) ?? "text";
}

/** The format, unless only a run can tell it, since a value ends the path. */
export function knownFormat<Format extends string>(
  path: string,
  format: Format | undefined,
): Format | ReturnType<typeof formatByName> | undefined {
  return format ?? (/[}%]\}[^.]*$/.test(path) ? undefined : formatByName(path));
}

export function checkPath(
  key: string,
  written: string | undefined,
  connection: string | undefined,
): Finding[] {
  const outline = (written ?? "").replaceAll(/\{\{.*?\}\}|\{%.*?%\}/gs, "…");
  const message = /(?:^|[\\/])\.\.(?:[\\/]|$)|^[\\/]/.test(outline)
    ? 'A path starts at the root of its storage, with no "/" in front, and holds no "..".'
    : connection === undefined && pathFault(outline);
  return message ? [{ code: "invalid-value", path: ["file", key], message }] : [];
}

/** The keys that only CSV has, where the format is known to be another. */
export function checkCsvKeys(file: object, format: string | undefined, keys: string[]): Finding[] {
  if (format === undefined || format === "csv") return [];
  return keys
    .filter((key) => key in file)
    .map((key) => ({
      code: "unknown-key",
      path: ["file", key],
      onKey: true,
      message: `Only CSV takes "${key}", and this is ${format}.`,
    }));
}
