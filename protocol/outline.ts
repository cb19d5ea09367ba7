/** What the language server tells the editor about a file, beyond LSP. Positions are LSP's. */
import type { Json } from "./events.ts";

export interface Range {
  start: { line: number; character: number };
  end: { line: number; character: number };
}

/** The file's `index`th workflow. The index finds it again after a rename. */
export interface WorkflowRef {
  uri: string;
  name: string;
  index: number;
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
  /** The steps that change an outside system. Those of a called workflow are named `workflow/id`. */
  writes: string[];
  /** It, or a workflow that it calls, uses the earlier turns of a conversation. */
  remembers: boolean;
  readsAttachments: boolean;
}

export interface SuiteOutline {
  name: string;
  range: Range;
  /** A case from another file has no range. */
  cases: { id: string; range?: Range; tags: string[] }[];
  /** Why its file of cases cannot be used. */
  error?: string;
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

/** No step can have these ids. */
export const SUPERVISOR_ID = "#supervisor";
export function toolId(agent: string, tool: string): string {
  return `${agent}#${tool}`;
}

export interface GraphNode {
  id: string;
  /** Absent for a step. An `entry` is a tool that is not a step, or whose step is drawn elsewhere. */
  role?: "entry" | "note" | "supervisor";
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
  /** The step that it is inline in. */
  holder?: string;
  /** Where its own inline steps start. */
  start?: string[];
  /** `name` is a step's id, or what a visit has as its `tool`. */
  tool?: { agent: string; name: string; needsApproval: boolean };
  /** For a note that is no part of the flow: the step next to it in the file. */
  about?: string;
  /** The workflow that it runs, which is among the picture's `callees`. */
  callee?: string;
  /** Where lines can leave it. The port without a signal is for tools. */
  ports?: { signal?: string; isFailure: boolean }[];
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
  /** Each comes after the step that holds it, and a tool after its agent. */
  nodes: GraphNode[];
  edges: GraphEdge[];
  /** Every other workflow that a run can come to. */
  callees: WorkflowRef[];
}

export interface GraphReply {
  /** Absent while the YAML cannot be read: the view then keeps its last picture. */
  picture?: GraphPicture;
  /** The workflow's problems. `step` is the step whose lines hold one, known in broken YAML too. */
  problems: (GraphProblem & { step?: string })[];
}
