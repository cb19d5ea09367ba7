/** What the language server tells the editor about a file, beyond LSP. Positions are LSP's. */
import type { Json } from "./events.ts";

export interface Range {
  start: { line: number; character: number };
  end: { line: number; character: number };
}

export interface WorkflowOutline {
  name: string;
  /** The whole document. */
  range: Range;
  /** The line for the lenses: that of `kind`. */
  line: number;
  /** `spec.input`, a JSON Schema. */
  input?: Json;
  /** The input fields that the templates read, when there is no `spec.input`. */
  inputFields: string[];
  /** The steps that change an outside system. */
  writes: string[];
}

export interface SuiteOutline {
  name: string;
  range: Range;
  cases: { id: string; range: Range; tags: string[] }[];
}

export interface FileOutline {
  uri: string;
  /** The project's folder. */
  root: string;
  workflows: WorkflowOutline[];
  suites: SuiteOutline[];
  /** Each with the line for its lens. */
  connections: { name: string; line: number }[];
}

export interface GraphProblem {
  severity: "error" | "warning" | "info";
  message: string;
  range: Range;
}

export interface GraphNode {
  id: string;
  /** Empty when the step names no known kind. */
  kind: string;
  /** A codicon's name. */
  icon: string;
  title?: string;
  description?: string;
  group?: string;
  /** A short line on the settings: the model, the request, the condition. */
  summary: string;
  /** From `metadata.layout`. */
  position?: { x: number; y: number };
  range: Range;
}

export interface GraphEdge {
  from: string;
  /** A step, or `END`. */
  to: string;
  signal: string;
  /** `next` is the unwritten route to the next step in the file; `back` starts a loop's next round. */
  type: "route" | "next" | "failure" | "back";
}

export interface GraphPicture {
  workflow: string;
  description?: string;
  start: string[];
  onError?: string;
  nodes: GraphNode[];
  edges: GraphEdge[];
}

export interface GraphReply {
  /** Absent while the YAML cannot be read: the view then keeps its last picture. */
  picture?: GraphPicture;
  /** The workflow's problems. `step` is the step whose lines hold one, known in broken YAML too. */
  problems: (GraphProblem & { step?: string })[];
}
