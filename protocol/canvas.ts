/** Editing on the canvas: what the view asks for, and what the language server answers. */
import { RequestType } from "vscode-jsonrpc";
import type { Port, WorkflowEdit } from "../language/edits/edit.ts";
import type { Json } from "./events.ts";
import type { Range, WorkflowRef } from "./outline.ts";

export type { Port, WorkflowEdit };
export type FieldPath = readonly (string | number)[];

/** One step of undo. */
export type CanvasChange = { edits: WorkflowEdit[] } | { rename: string; to: string };

export interface PaletteItem {
  kind: string;
  group: string;
  icon: string;
  help: string;
  canBeTool: boolean;
  /** For what is not a step. */
  edit?: WorkflowEdit;
}

export type Control =
  /** `names` says how a name is put into it: as it is, or in braces. */
  | { type: "text"; isLong: boolean; names?: "bare" | "template" }
  | { type: "number" }
  /** JSON if it reads as JSON, and else text. */
  | { type: "any" }
  | { type: "choice"; options: Json[]; isOpen: boolean; isFile?: boolean }
  /** `initial` is the value that it starts with, and `item` that of a new entry of a list or a mapping. */
  | { type: "group"; fields: Field[]; initial: Json }
  | { type: "list" | "mapping"; fields: Field[]; initial: Json; item: Json };

export interface Field {
  /** From the step, or else from the document. */
  path: FieldPath;
  help?: string;
  isRequired: boolean;
  /** It is shown even while it is not set. */
  isMain: boolean;
  /** Only a scalar's: that of a collection is in its fields. */
  value?: Json;
  isSet: boolean;
  /** What it becomes when it is switched between one value and a structure. */
  otherForm?: Json;
  control: Control;
}

export interface Inspection {
  /** Absent for the workflow's own settings and its supervisor's. */
  step?: string;
  title: string;
  icon: string;
  help: string;
  fields: Field[];
  /** What its templates can read. */
  names: string[];
  routes: { signal: string; to: string[]; help?: string }[];
  /** Where a route can lead. */
  targets: string[];
  /** The author names its signals. */
  hasOpenSignals: boolean;
}

export interface CanvasEditReply {
  /** By URI. A rename also reaches the workflow's tests. */
  changes: Record<string, { range: Range; newText: string }[]>;
  /** The steps that are new, or have a new id. */
  added: string[];
}

/** `text` is the file as the editor has it. The request fails if the server has another. */
export const canvasEdit = new RequestType<
  WorkflowRef & { text: string; change: CanvasChange },
  CanvasEditReply | null,
  void
>("agentGraph/edit");

export const canvasCopy = new RequestType<WorkflowRef & { steps: string[] }, string | null, void>(
  "agentGraph/copy",
);

/** `subject` is a node's id. Without one it is the workflow. */
export const canvasInspect = new RequestType<WorkflowRef & { subject?: string }, Inspection | null, void>(
  "agentGraph/inspect",
);

/** The URI of a file that a workflow names, or would name. It need not exist. */
export const canvasFile = new RequestType<WorkflowRef & { path: string }, string | null, void>(
  "agentGraph/file",
);

export const canvasPalette = new RequestType<object, PaletteItem[], void>("agentGraph/palette");

export type ToCanvas =
  | { type: "palette"; items: PaletteItem[] }
  | { type: "inspection"; subject?: string; inspection?: Inspection }
  /** The step that the user chose, after `findStep`. */
  | { type: "found"; step: string }
  /** The answer to each `change`. */
  | { type: "changed"; added: string[]; isRefused: boolean };

export type FromCanvas =
  | { type: "change"; change: CanvasChange }
  | { type: "copy"; steps: string[] }
  | { type: "inspect"; subject?: string }
  | { type: "editFile"; path: string }
  | { type: "exportSvg"; svg: string }
  | { type: "undo" | "redo" | "save" };
