import type { QuestionsMessage } from "../../protocol/webview.ts";
import type { TrackedRun } from "../runs/tracked-run.ts";
import { formFields } from "./forms.ts";

/** A Map can ask a thousand at once. */
const MOST_SHOWN = 10;

export function questionsOf(run: Pick<TrackedRun, "state" | "refusals"> | undefined): QuestionsMessage {
  const pending = run?.state.pendingApprovals ?? [];
  const questions = pending.slice(0, MOST_SHOWN).map((question) => ({
    ...question,
    fields: formFields(question),
    refusal: run?.refusals.get(question.id),
  }));
  return { type: "questions", questions, more: pending.length - questions.length };
}
