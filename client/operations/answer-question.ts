import type { ApprovalState } from "../../protocol/run-state.ts";
import type { Reply } from "../../protocol/webview.ts";
import { readForm } from "../questions/forms.ts";
import { type ServiceClient, ServiceRefusal } from "./service-client.ts";

/** Gives the reason if the answer was not taken. */
export async function answerQuestion(
  client: ServiceClient,
  question: ApprovalState,
  { decision, comment, edits = {} }: Reply,
): Promise<string | undefined> {
  const form = decision === "approved" ? readForm(question, edits) : {};
  if ("problem" in form) return form.problem;
  try {
    await client.post(`/v1/approvals/${encodeURIComponent(question.id)}`, { decision, comment, ...form });
    return undefined;
  } catch (error) {
    if (error instanceof ServiceRefusal) return error.message;
    throw error;
  }
}
