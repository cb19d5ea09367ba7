import * as z from "zod";
import { template } from "../schema/roles.ts";
import { TEXT } from "../schema/types.ts";
import { type StepDefinition, stepSchema } from "./definition.ts";

const schema = stepSchema(z.literal("ReadAttachment"), {
  attachment: z
    .strictObject({ name: template.describe("The file's name, as in `run.attachments`.") })
    .optional()
    .describe("Which file to read. Without this, the step reads them all, each under its name."),
});

export type ReadAttachmentStep = z.infer<typeof schema>;

export const readAttachment: StepDefinition<ReadAttachmentStep> = {
  schema,
  help: "Gives the text of the files attached to the run: Markdown, text, HTML, PDF or DOCX.",
  icon: "attach",
  blocks: ["attachment"],
  snippet: ["attachment:", '  name: "${2:{{ run.attachments.first.name \\}\\}}"'],
  resultType: () => TEXT,
  summary: (step) => step.attachment?.name ?? "all attachments",
};
