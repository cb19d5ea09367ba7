/** What the playground is told, and what it asks for. A turn is a summary, so a long run costs the chat little. */
import type { Json, RunError } from "./events.ts";
import type { RunStatus } from "./run-state.ts";
import type { FormField, QuestionsMessage } from "./webview.ts";

/** A reply that is still arriving is Markdown up to this length. Past it, only its end is sent, as plain text. */
export const STREAMED_LENGTH = 10_000;

/** One run, as a message and its reply. */
export interface ChatTurn {
  runId: string;
  status: RunStatus;
  startedAt: number;
  input: Json;
  attachments: string[];
  until?: string;
  /** It belongs to another conversation, and shows because it had not finished. */
  isGuest: boolean;
  /** Absent unless the run completed or gave one. */
  output?: Json;
  /** What models are saying, or last said, while there is no output. */
  replies: { key: string; text: string; isArriving: boolean; isCut: boolean }[];
  /** The step that most lately began, of those at work. */
  activeStep?: string;
  /** The visits that the debugger has stopped before. */
  pausedBefore: string[];
  error?: RunError;
  asked: QuestionsMessage;
  /** Time, tokens and cost, in words. */
  facts: string[];
  mockModel: boolean;
}

export interface TurnsMessage {
  type: "turns";
  /** Every turn's run, the oldest first. */
  order: string[];
  /** The turns that are new or have changed. */
  changed: ChatTurn[];
}

export interface ComposerMessage {
  type: "composer";
  /** Absent until a workflow has been chosen. */
  workflow?: {
    /** Differs between workflows of one name. */
    id: string;
    name: string;
    remembers: boolean;
    readsAttachments: boolean;
    writes: string[];
  };
  /** Each with the last input's text. */
  fields: FormField[];
  /** The input is one free text, which is typed as a message. */
  isMessage: boolean;
  attachments: string[];
  allowSideEffects: boolean;
  until?: string;
  isDebugging?: boolean;
  /** A message is on its way, or its run is at work. */
  isBusy: boolean;
  /** Why the last input started no run. */
  refusal?: string;
  /** Goes up whenever the last input should be offered again, with the focus. */
  offers: number;
}

export type FromComposer =
  /** The text of every field. */
  | { type: "submit"; texts: string[] }
  | { type: "allowSideEffects"; allow: boolean }
  | { type: "detach"; index: number }
  | { type: "attach" | "runToEnd" | "stopDebugging" | "cancel" };
