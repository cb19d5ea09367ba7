import { quoteAll } from "../../language/suggest.ts";
import { documentText } from "../documents/to-text.ts";
import { Failure } from "../failure.ts";
import type { StepContext } from "../steps/executor.ts";

const TIMEOUT_SECONDS = 120;

/** `excerpt` chooses the part that is wanted, which is all that the journal then keeps. */
export function attachmentText(
  name: string,
  context: StepContext,
  excerpt = (text: string): string => text,
): Promise<string> {
  const { attachments } = context;
  const attachment = attachments.find((one) => one.name === name);
  if (!attachment) {
    const others =
      attachments.length === 0
        ? "The run has none: on the command line, use --attach."
        : `The run has ${quoteAll(attachments.map((one) => one.name))}.`;
    throw new Failure("invalid_input", `No attachment is named "${name}". ${others}`);
  }
  return context.call({
    request: { attachment: name },
    timeoutSeconds: TIMEOUT_SECONDS,
    isLocal: true,
    send: async () => ({ response: excerpt(await documentText(name, attachment.bytes)) }),
    accept: (text) => text,
  });
}
