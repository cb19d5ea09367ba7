import { toText } from "../../language/json.ts";
import type { Attachment } from "../attachments/attachment.ts";
import { attachmentText } from "../attachments/text.ts";
import { splitText } from "../knowledge/chunks.ts";
import { BUILT_IN, type Tool } from "./tool.ts";

const PART_CHARACTERS = 20_000;

function partOf(text: string, part: number): string {
  const parts = splitText(text, { size: PART_CHARACTERS, overlap: 0 });
  if (part === 1 && parts.length <= 1) return text;
  return `${parts[part - 1] ?? "There is no such part."}\n\n[Part ${part} of ${parts.length}.]`;
}

export function readAttachmentTool(attachments: Attachment[]): Tool {
  const names = attachments.map(({ name }) => name);
  return {
    name: "read_attachment",
    kind: BUILT_IN,
    isRead: true,
    description: `Gives the text of a file that the user attached.${names.length === 0 ? " None is attached now." : ""}`,
    parameters: {
      type: "object",
      properties: {
        name: { type: "string", ...(names.length > 0 && { enum: names }) },
        part: { type: "integer", minimum: 1, description: "A long file comes in parts. The default is 1." },
      },
      required: ["name"],
    },
    run: ({ name, part }, context) =>
      attachmentText(toText(name), context, (text) => partOf(text, Number(part ?? 1))),
  };
}
