/** The debug adapter and the runner's process. A run or a test joins a session by giving its id as `debug`. */
import { NotificationType, RequestType } from "vscode-jsonrpc";
import type { JsonObject } from "../language/json.ts";
import type { Json } from "./events.ts";

/** It is placed by names, so that it holds while the text is edited during a run. */
export interface StepBreakpoint {
  id: number;
  workflow: string;
  step: string;
  /** Stops at the calls of this tool of the step, rather than at the step. */
  tool?: string;
  condition?: string;
}

/** One visit. The file is absolute, and the line counts from 1. */
export interface DebugFrame {
  key: string;
  label: string;
  file: string;
  line: number;
}

export interface DebugThread {
  id: number;
  name: string;
  /** The innermost first. */
  frames: DebugFrame[];
}

export type Move = "continue" | "over" | "in" | "out";

export interface Stop {
  thread: number;
  reason: "breakpoint" | "step" | "pause";
  breakpoints: number[];
  /** Why a breakpoint's condition could not be tested. */
  warning?: string;
}

export interface ThreadIds {
  all: number[];
  running: number[];
}

export interface RunPause {
  runId: string;
  keys: string[];
}

export interface InSession {
  session: string;
}
type InVisit = InSession & { key: string };

export const openDebug = new RequestType<InSession, void, void>("debug/open");
/** Cancels what the session runs. */
export const closeDebug = new RequestType<InSession, void, void>("debug/close");
/** Replaces those of a file. Answers with the fault in each one's condition, or null. */
export const setBreakpoints = new RequestType<
  InSession & { file: string; breakpoints: StepBreakpoint[] },
  (string | null)[],
  void
>("debug/breakpoints");
export const readThreads = new RequestType<InSession, DebugThread[], void>("debug/threads");
export const moveThread = new RequestType<InSession & { thread: number; move: Move }, void, void>(
  "debug/move",
);
/** Stops before the next step of any thread. */
export const pauseDebug = new RequestType<InSession, void, void>("debug/pause");

// The values that these three give are masked.
export const readNames = new RequestType<InVisit, JsonObject, void>("debug/names");
export const evaluateText = new RequestType<InVisit & { text: string }, Json, void>("debug/evaluate");
/** `path` is a name, then the fields inside it. */
export const editName = new RequestType<InVisit & { path: string[]; text: string }, Json, void>("debug/edit");

/** All the visits that a run is stopped before, whenever they change. */
export const runPaused = new NotificationType<RunPause>("debug/runPaused");
export const threadStopped = new NotificationType<InSession & Stop>("debug/stopped");
/** The step that it had stopped at was cancelled. */
export const threadReleased = new NotificationType<InSession & { thread: number }>("debug/released");
/** Sent a moment after a visit has started or ended. */
export const threadsChanged = new NotificationType<InSession & ThreadIds>("debug/threadsChanged");
