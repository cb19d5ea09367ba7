import type { Question } from "./events.ts";

interface Wording {
  icon: string;
  /** Follows the name of the step or workflow that asks. */
  heading: string;
  status: string;
  approve: string;
  reject: string;
}

const APPROVAL: Wording = {
  icon: "person",
  heading: "needs your approval",
  status: "Approval needed",
  approve: "Approve",
  reject: "Reject",
};

/** How the editor puts each kind of question, and its codicon. */
export const QUESTIONS: Record<Question["kind"], Wording> = {
  approval: APPROVAL,
  tool: { ...APPROVAL, icon: "tools", heading: "wants to call a tool" },
  input: {
    icon: "question",
    heading: "has a question",
    status: "Answer needed",
    approve: "Answer",
    reject: "Decline",
  },
  pause: { icon: "debug-pause", heading: "is paused", status: "Paused", approve: "Resume", reject: "Abort" },
  repeat: {
    icon: "warning",
    heading: "may have made its change already",
    status: "Decision needed",
    approve: "Send Again",
    reject: "Fail the Step",
  },
};
