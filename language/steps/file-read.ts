import * as z from "zod";
import type { Finding } from "../problems.ts";
import { template } from "../schema/roles.ts";
import { objectType, TEXT, type ValueType } from "../schema/types.ts";
import { callFields, type StepDefinition, stepSchema } from "./definition.ts";
import { checkCsvKeys, checkPath, fileFields, knownFormat } from "./file-fields.ts";
import { checkOperation } from "./operations.ts";

const schema = stepSchema(z.literal("FileRead"), {
  file: z
    .strictObject({
      connection: fileFields.connection,
      path: template.optional().describe("The file to read."),
      format: z
        .enum(["text", "csv", "json", "jsonl", "document", "base64"])
        .optional()
        .describe(
          "How to read it. By default the extension says; `document` gives the text of HTML, PDF or DOCX.",
        ),
      delimiter: fileFields.delimiter.describe(
        "For CSV: what is between the cells, where the file leaves a doubt.",
      ),
      header_line: z
        .int()
        .min(1)
        .optional()
        .describe("For CSV: the line of the columns' names, where a title is above it."),
      list: template
        .optional()
        .describe("In place of `path`: a folder, whose files are listed at every depth. `.` is the root."),
      match: z
        .string()
        .min(1)
        .optional()
        .describe("For `list`: a pattern such as `*.csv` or `**/*.pdf`, from that folder."),
      ...callFields,
    })
    .describe("The file to read, or the folder to list."),
});

export type FileReadStep = z.infer<typeof schema>;

const CSV_KEYS = ["delimiter", "header_line"];
const OPERATIONS = {
  path: { needs: [], takes: ["path", "format", ...CSV_KEYS] },
  list: { needs: [], takes: ["match"] },
};

function check({ file }: FileReadStep): Finding[] {
  const key = file.list === undefined ? "path" : "list";
  if (!file[key])
    return [
      {
        code: "missing-key",
        path: ["file"],
        onKey: true,
        message: 'Give a "path" to read, or a folder to "list".',
      },
    ];
  return [
    ...checkOperation("file", file, key, OPERATIONS),
    ...checkPath(key, file[key], file.connection),
    ...(key === "path" ? checkCsvKeys(file, knownFormat(file[key], file.format), CSV_KEYS) : []),
  ];
}

function resultType({ file: { path, format } }: FileReadStep): ValueType {
  if (path === undefined)
    return { type: "array", items: objectType({ path: TEXT, size: { type: "integer" }, modified: TEXT }) };
  const known = knownFormat(path, format);
  if (known === "csv") return { type: "array", items: { type: "object" } };
  if (known === "jsonl") return { type: "array" };
  return known === undefined || known === "json" ? undefined : TEXT;
}

export const fileRead: StepDefinition<FileReadStep> = {
  schema,
  help: "Reads a file from the project, S3 or Azure Blob, or lists a folder. The result is its text, its rows or its JSON.",
  icon: "go-to-file",
  blocks: ["file"],
  snippet: ["file:", "  path: ${2:data/orders.csv}"],
  failures: ["timeout", "parse_error"],
  resultType,
  summary: ({ file }) => file.path ?? `list ${file.list}`,
  check,
};
