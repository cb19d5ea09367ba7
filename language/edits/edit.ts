import type { Json } from "../json.ts";
import type { Path } from "../yaml/tree.ts";

export interface Point {
  x: number;
  y: number;
}

/** Where a line leaves a step: by one of its signals or, without one, to a tool. */
export interface Port {
  step: string;
  signal?: string;
}

/** One change to a workflow. Steps go by their ids, so it means the same after the text has moved. */
export type WorkflowEdit =
  /** From a port, the new step goes on to where that led. */
  | { type: "add"; kind: string; from?: Port; position?: Point }
  | { type: "delete"; steps: string[] }
  /** All the places that the signal leads to. */
  | { type: "route"; step: string; signal: string; to: string[] }
  | { type: "addTool"; agent: string; step: string }
  /** `tool` is a step's id, or an entry's, such as `builtin:wait`. */
  | { type: "removeTool"; agent: string; tool: string }
  /** The path starts at the step, or else at the document. No value removes the field. */
  | { type: "set"; step?: string; path: Path; value?: Json }
  | { type: "move"; positions: Record<string, Point> }
  | { type: "autoLayout" }
  | { type: "paste"; text: string };
