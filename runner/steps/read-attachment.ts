import type { ReadAttachmentStep } from "../../language/steps/read-attachment.ts";
import { renderText } from "../../language/templates/render.ts";
import { attachmentText } from "../attachments/text.ts";
import type { Executor } from "./executor.ts";

export const readAttachment: Executor<ReadAttachmentStep> = {
  async run({ attachment }, context) {
    if (attachment)
      return { result: await attachmentText(renderText(attachment.name, context.names), context) };
    const texts: string[] = [];
    for (const { name } of context.attachments)
      texts.push(`[${name}]\n${(await attachmentText(name, context)).trim()}`);
    return { result: texts.join("\n\n") };
  },
};
