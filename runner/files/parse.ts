import type { Json } from "../../language/json.ts";
import { formatByName } from "../../language/steps/file-fields.ts";
import type { FileReadStep } from "../../language/steps/file-read.ts";
import { documentText } from "../documents/to-text.ts";
import { Failure, parseFailure } from "../failure.ts";
import { parseJson } from "../../language/parse-json.ts";
import { quoting } from "../http/failures.ts";
import { readTable } from "../../language/read-table.ts";
import { utf8Text } from "./utf8.ts";

function jsonLines(text: string): Json[] {
  return text.split(/\r\n?|\n/).flatMap((line, index) => {
    try {
      return line.trim() === "" ? [] : [parseJson(line)];
    } catch (error) {
      throw new Error(`Line ${index + 1} is not JSON: ${(error as Error).message}.`, { cause: error });
    }
  });
}

function json(text: string): Json {
  try {
    return parseJson(text);
  } catch (error) {
    const advice = /after JSON/.test((error as Error).message)
      ? ' For one value on each line, set "format: jsonl".'
      : "";
    throw new Error(`It is not JSON${quoting((error as Error).message)}${advice}`, { cause: error });
  }
}

export async function parseFile(
  path: string,
  bytes: Uint8Array,
  settings: FileReadStep["file"],
): Promise<Json> {
  const { format = formatByName(path), delimiter, header_line: headerLine } = settings;
  const parsers: Record<typeof format, () => Json | Promise<Json>> = {
    text: () => utf8Text(bytes),
    csv: () => readTable(utf8Text(bytes), { delimiter, headerLine }).rows,
    json: () => json(utf8Text(bytes)),
    jsonl: () => jsonLines(utf8Text(bytes)),
    document: () => documentText(path, bytes),
    base64: () => Buffer.from(bytes).toString("base64"),
  };
  try {
    return await parsers[format]();
  } catch (error) {
    const { message } = error as Error;
    throw parseFailure(error instanceof Failure ? message : `"${path}" cannot be read. ${message}`);
  }
}
