import { type Json, toText } from "../../language/json.ts";
import { LIMITS } from "../../language/limits.ts";
import { formatByName } from "../../language/steps/file-fields.ts";
import { APPENDED_JSON, type FileWriteStep } from "../../language/steps/file-write.ts";
import { Failure } from "../failure.ts";
import { utf8Text } from "./utf8.ts";
import { writeTable } from "./write-table.ts";

type Settings = FileWriteStep["file"];

function jsonText(content: Json): string {
  if (typeof content !== "string") return `${JSON.stringify(content, null, 2)}\n`;
  try {
    JSON.parse(content);
    return content;
  } catch {
    throw new Error('The content is text that is not JSON. Give a structure, or set "format: text".');
  }
}

function decoded(content: Json): Buffer {
  const text = toText(content).replaceAll(/\s/g, "");
  // Node passes over any other character, and would write a damaged file.
  if (!/^[\w+/-]*={0,2}$/.test(text)) throw new Error("The content is not base64.");
  return Buffer.from(text, "base64");
}

/** Rows start on a line of their own, also where the file's last one has no end. */
function afterLastLine(before: Uint8Array, linesFor: (text: string) => string): string {
  const text = utf8Text(before);
  const lines = linesFor(text);
  return lines === "" || text === "" || /[\r\n]$/.test(text)
    ? lines
    : (/\r?\n|\r/.exec(text)?.[0] ?? "\n") + lines;
}

function encoded(path: string, content: Json, settings: Settings, before: Uint8Array): string | Buffer {
  const { format = formatByName(path), columns, delimiter = /\.tsv$/i.test(path) ? "\t" : "," } = settings;
  if (content === null) return "";
  switch (format) {
    case "csv":
      return afterLastLine(before, (text) => writeTable(content, { columns, delimiter }, text));
    case "jsonl":
      return afterLastLine(before, () =>
        (Array.isArray(content) ? content : [content]).map((item) => `${JSON.stringify(item)}\n`).join(""),
      );
    case "json":
      if (settings.mode === "append") throw new Error(APPENDED_JSON);
      return jsonText(content);
    case "base64":
      return decoded(content);
    case "document":
      if (!/\.html?$/i.test(path))
        throw new Error(
          'PDF and DOCX cannot be made from text. For one that is ready, set "format: base64".',
        );
      return toText(content);
    case "text":
      return toText(content);
  }
}

/** The bytes to write, or to add to those that are there. */
export function serialize(
  path: string,
  content: Json,
  settings: Settings,
  before: Uint8Array = new Uint8Array(),
): Buffer {
  try {
    const bytes = Buffer.from(encoded(path, content, settings, before));
    if (before.length + bytes.length > LIMITS.dataFileBytes)
      throw new Error("It would be larger than 20 MB.");
    if (bytes.length === 0 && settings.mode !== "append" && !settings.allow_empty)
      throw new Error('The content is empty. If that is as meant, set "allow_empty: true".');
    return bytes;
  } catch (error) {
    throw new Failure("invalid_input", `"${path}" was not written. ${(error as Error).message}`);
  }
}
