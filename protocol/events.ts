import type { ErrorCode } from "../language/error-codes.ts";
import type { Json } from "../language/json.ts";

export type { Json };

export interface Usage {
  input_tokens: number;
  output_tokens: number;
  total_tokens: number;
  /** In the currency of the models' `price`; 0 without one. */
  cost: number;
}

export interface RunError {
  code: ErrorCode;
  /** The cause and a way out. */
  message: string;
  step?: string;
  /** Relative to the project, with a 1-based line: the step, or the resource at fault. */
  file?: string;
  line?: number;
}

/** What `retry.on` can name. */
export type RetryCause = "parse_error" | "timeout" | "rate_limit" | "server_error";

export interface CallError extends RunError {
  cause?: RetryCause;
  retry_after_ms?: number;
  /** The request may have taken effect although no answer says so. */
  outcome_unknown?: boolean;
}

export type Decision = "approved" | "rejected";

/** One visit of one step. `key` is the step's id, plus the loop rounds: `draft@2`. */
interface OfVisit {
  key: string;
  step: string;
}

/** One attempt at one of the visit's calls to a model or a server. Both count from 1. */
interface OfCall extends OfVisit {
  call: number;
  attempt: number;
}

export type EventBody =
  | {
      type: "run.started";
      workflow: string;
      /** Relative to the project. */
      file: string;
      input: Json;
      user: string;
      session: string;
      /** Earlier turns of the session. */
      history: Json[];
      allow_side_effects: boolean;
      until?: string;
    }
  | { type: "run.resumed" }
  | { type: "run.waiting" }
  | {
      type: "run.finished";
      status: "completed" | "failed" | "cancelled";
      output: Json;
      error?: RunError;
    }
  | (OfVisit & {
      type: "step.started";
      kind: string;
      /** The routes that were taken to get here. */
      from: { step: string; signal: string }[];
      /** The start of `previous`, as text. */
      input: string;
    })
  | (OfVisit & {
      type: "step.finished";
      status: "completed" | "failed";
      /** The route taken. Absent when a failure had none. */
      signal?: string;
      result?: Json;
      error?: RunError;
      duration_ms: number;
      /** A test's mock stood in for the step. */
      mocked?: boolean;
    })
  /** The step never ran and can no longer be reached. */
  | { type: "step.skipped"; step: string }
  | (OfCall & {
      type: "call.started";
      /** What is sent, without credentials: `{model, messages}` or `{method, url, body}`. */
      request: Json;
      /** The mock model answers this call. Every surface must say so. */
      mock?: boolean;
    })
  | (OfCall & { type: "call.finished"; response?: Json; error?: CallError; usage?: Usage; note?: string })
  | (OfVisit & { type: "approval.requested"; id: string; message: string })
  | (OfVisit & { type: "approval.decided"; id: string; decision: Decision; by: string; comment: string })
  /** A piece of a model's reply. Only sent live: the journal keeps the whole reply instead. */
  | (OfVisit & { type: "text.delta"; text: string });

/** An entry of a run's journal and, once masked, of its trace. `at` is in epoch milliseconds. */
export type RunEvent = EventBody & { at: number };

export type EventOf<Type extends RunEvent["type"]> = Extract<RunEvent, { type: Type }>;
