/** The extension host and its webviews. A view holds nothing that the host cannot send again. */
import type { Decision, RunEvent } from "./events.ts";
import type { GraphPicture, GraphReply } from "./outline.ts";

export type ViewName = "graph" | "trace";

/** The file's `index`th workflow. The index finds it again after a rename. */
export interface WorkflowRef {
  uri: string;
  name: string;
  index: number;
}

export interface RunMessage {
  type: "run";
  /** Absent when there is no run to show. */
  id?: string;
  /** No event says so, since the process that would have written one is gone. */
  interrupted: boolean;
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

export type ToView = RunMessage | GraphMessage | CursorMessage;

export type FromView =
  /** The page has loaded, or loaded again, and needs everything. */
  | { type: "ready" }
  | { type: "revealStep"; step: string; focus: boolean }
  /** An index into the last `GraphMessage`'s problems. */
  | { type: "revealProblem"; index: number }
  /** The error of that visit, or else of the run. */
  | { type: "revealError"; visit?: string }
  | { type: "decide"; approvalId: string; decision: Decision; comment: string }
  | { type: "run" | "stop" | "resume" | "showTrace" };

/** What the editor keeps of the graph over a window reload. */
export interface SavedGraph {
  workflow: WorkflowRef;
  /** Absent until the user has panned or zoomed. */
  viewport?: { x: number; y: number; zoom: number };
}
