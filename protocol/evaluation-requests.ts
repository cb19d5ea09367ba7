/** What the extension host asks of the runner about evaluations. */
import { NotificationType, RequestType } from "vscode-jsonrpc";
import type { Evaluation, EvaluationSummary, Review } from "./evaluation.ts";
import type { SourceParams } from "./runner.ts";

export interface EvaluationRef {
  /** The project's folder. */
  root: string;
  id: string;
}

/** Runs a `Tests` document and stores the outcome. Answers null if it is cancelled. `job` names it in the progress. */
export const evaluateSuite = new RequestType<
  SourceParams & { suite: string; job: string },
  EvaluationRef | null,
  void
>("evaluation/run");
export const evaluationProgress = new NotificationType<{ job: string; done: number; total: number }>(
  "evaluation/progress",
);

/** Newest first. */
export const listEvaluations = new RequestType<{ root: string }, EvaluationSummary[], void>(
  "evaluation/list",
);
export const readEvaluation = new RequestType<EvaluationRef, Evaluation, void>("evaluation/read");
export const readCaseTrace = new RequestType<EvaluationRef & { caseId: string }, string, void>(
  "evaluation/trace",
);
export const reviewEvaluation = new RequestType<
  EvaluationRef & Pick<Review, "verdict" | "note">,
  Review,
  void
>("evaluation/review");
