/** The extension host and its webviews. A view holds nothing that the host cannot send again. */
import type { FromEvaluationView, ToEvaluationView } from "./evaluation-view.ts";
import type { FromCanvas, ToCanvas } from "./canvas.ts";
import type { WorkflowCoverage } from "./coverage.ts";
import type { ControlAction, Decision, RunEvent } from "./events.ts";
import type { FromOperationsView, ToOperationsView } from "./operations-view.ts";
import type { GraphPicture, GraphReply, WorkflowRef } from "./outline.ts";
import type { ComposerMessage, FromComposer, TurnsMessage } from "./playground.ts";
import type { ApprovalState } from "./run-state.ts";

export type { WorkflowRef };

export type ViewName = "graph" | "trace" | "playground" | "evaluation" | "operations";

export interface RunMessage {
  type: "run";
  /** Absent when there is no run to show. */
  id?: string;
  /** No event says so, since the process that would have written one is gone. */
  interrupted: boolean;
  /** The keys of the visits that the debugger has stopped before. */
  pausedBefore?: string[];
  /** The events follow those of the last message. Otherwise they are all that there are. */
  continued: boolean;
  events: RunEvent[];
}

export interface GraphMessage {
  type: "graph";
  workflow: WorkflowRef;
  /** The last picture that could be drawn. */
  picture?: GraphPicture;
  /** The text has changed since then, and cannot be read. */
  stale: boolean;
  problems: GraphReply["problems"];
}

export interface CursorMessage {
  type: "cursor";
  step?: string;
  /** False when typing moved the cursor, which must not move the picture. */
  scroll: boolean;
}

export interface CoverageMessage {
  type: "coverage";
  coverage?: WorkflowCoverage;
  /** When the tests finished, in epoch milliseconds. */
  at: number;
}

/** A view deals in a field's text alone. The host turns it into a value. */
export interface FormField {
  label: string;
  description: string;
  required: boolean;
  /** What to type, in words. */
  hint: string;
  choices?: string[];
  text: string;
}

export interface OpenQuestion extends ApprovalState {
  fields: FormField[];
  /** Why the last answer was not taken. */
  refusal?: string;
}

export interface QuestionsMessage {
  type: "questions";
  /** The oldest of the shown run's. */
  questions: OpenQuestion[];
  /** How many wait behind them. */
  more: number;
}

export interface Reply {
  approvalId: string;
  decision: Decision;
  comment?: string;
  /** The text of each field that the user changed, by its index. */
  edits?: Record<number, string>;
}

export type ToView =
  | ToEvaluationView
  | ToOperationsView
  | RunMessage
  | GraphMessage
  | CursorMessage
  | CoverageMessage
  | QuestionsMessage
  | TurnsMessage
  | ComposerMessage
  | ToCanvas;

export type FromView =
  | FromEvaluationView
  | FromOperationsView
  | { type: "canvas"; message: FromCanvas }
  /** The page has loaded, or loaded again, and needs everything. */
  | { type: "ready" }
  | { type: "revealStep"; step: string; focus: boolean }
  | { type: "findStep" }
  | { type: "revealVisit"; key: string }
  | { type: "fork"; key: string }
  | { type: "openWorkflow"; name: string }
  /** An index into the last `GraphMessage`'s problems. */
  | { type: "revealProblem"; index: number }
  /** The error of that visit, or else of the run. */
  | { type: "revealError"; visit?: string }
  | ({ type: "decide" } & Reply)
  | FromComposer
  /** About one of the playground's runs. */
  | { type: "inTurn"; runId: string; message: FromView }
  | { type: "control"; action: ControlAction }
  | { type: "run" | "stop" | "resume" | "showTrace" };

/** What the editor keeps of the graph over a window reload. */
export interface SavedGraph {
  workflow: WorkflowRef;
  /** Absent until the user has panned or zoomed. */
  viewport?: { x: number; y: number; zoom: number };
  isInspecting?: boolean;
}
