import * as z from "zod";
import type { Finding } from "../problems.ts";
import { template, templates } from "../schema/roles.ts";
import { objectType, TEXT } from "../schema/types.ts";
import { hasTemplate } from "../templates/template.ts";
import { callFields, type StepDefinition, stepSchema } from "./definition.ts";
import { checkCsvKeys, checkPath, fileFields, knownFormat } from "./file-fields.ts";

export const APPENDED_JSON = 'A JSON file holds one value, so nothing can be appended. Use a ".jsonl" file.';

const schema = stepSchema(z.literal("FileWrite"), {
  file: z
    .strictObject({
      connection: fileFields.connection,
      path: template.describe("The file to write. Missing folders are made."),
      content: templates.describe("Text, or a structure. For CSV: a row, or a list of rows."),
      mode: z
        .enum(["overwrite", "append", "fail"])
        .optional()
        .describe("What to do where the file exists. The default is `overwrite`."),
      format: z
        .enum(["text", "csv", "json", "jsonl", "base64"])
        .optional()
        .describe("How to write the content. By default the extension says; `base64` decodes it."),
      columns: z
        .array(z.string())
        .min(1)
        .optional()
        .describe("For CSV: the fields to write, in order. The default is all."),
      delimiter: fileFields.delimiter.describe(
        "For CSV: what goes between the cells. The default is a comma, or a tab in `.tsv`.",
      ),
      allow_empty: z
        .boolean()
        .optional()
        .describe("Lets empty content make or replace a file, which otherwise fails the step."),
      ...callFields,
    })
    .describe("The file to write."),
});

export type FileWriteStep = z.infer<typeof schema>;

function check({ file }: FileWriteStep): Finding[] {
  const { path, connection, mode } = file;
  const format = knownFormat(path, file.format);
  const findings = [
    ...checkPath("path", path, connection),
    ...checkCsvKeys(file, format, ["columns", "delimiter"]),
  ];
  if (
    connection === undefined &&
    hasTemplate(path.split(/[\\/]/).find((part) => !/^\.?$/.test(part)) ?? "")
  ) {
    const message =
      'This lets a value choose any file of the project. Start with a folder, such as "output/", or name a connection.';
    findings.push({ code: "invalid-value", path: ["file", "path"], message });
  }
  if (format === "json" && mode === "append")
    findings.push({ code: "invalid-value", path: ["file", "mode"], message: APPENDED_JSON });
  return findings;
}

export const fileWrite: StepDefinition<FileWriteStep> = {
  schema,
  help: "Writes a file to the project, S3 or Azure Blob. The result has its `path`, and the `bytes` that were written.",
  icon: "save",
  blocks: ["file"],
  snippet: ["file:", "  path: ${2:output/report.md}", '  content: "${3:{{ previous \\}\\}}"'],
  failures: ["timeout"],
  writesOutside: () => true,
  resultType: () => objectType({ path: TEXT, bytes: { type: "integer" } }),
  summary: ({ file }) => `${file.mode === "append" ? "append to " : ""}${file.path}`,
  check,
};
