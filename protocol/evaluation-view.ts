/** The extension host and the evaluation view. */
import type { Evaluation, EvaluationSummary, Review } from "./evaluation.ts";

export type ToEvaluationView =
  | {
      type: "evaluation";
      /** Those of the same tests, newest first. */
      all: EvaluationSummary[];
      shown?: Evaluation;
      /** What it is compared with. */
      baseline?: Evaluation;
    }
  | { type: "caseTrace"; id: string; caseId: string; trace: string };

export type FromEvaluationView =
  /** Without a baseline, the one before it is taken. An empty one means none. */
  | { type: "showEvaluation"; id: string; baseline?: string }
  | { type: "readCaseTrace"; caseId: string }
  | { type: "revealFailure"; caseId: string; index: number }
  | ({ type: "review" } & Pick<Review, "verdict" | "note">)
  | { type: "evaluate" };
