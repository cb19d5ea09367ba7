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
  /** For a step's own limit, which has a route by this name although the run's limits have none. */
  signal?: "max_iterations" | "budget_exceeded" | "aborted";
  /** A write may have taken effect although no answer says so. */
  outcome_unknown?: boolean;
}

/** What `retry.on` can name. */
export type RetryCause = "parse_error" | "timeout" | "rate_limit" | "server_error";

export interface CallError extends RunError {
  cause?: RetryCause;
  retry_after_ms?: number;
}

export type Decision = "approved" | "rejected";

/** What a person is asked. */
export interface Question {
  /** Approving a `pause` continues the agent, with the comment as guidance; rejecting it aborts the agent. */
  kind: "approval" | "tool" | "input" | "pause" | "repeat";
  message: string;
  /** A JSON Schema for the values that go with an approval: a form, or a tool's arguments. */
  form?: Json;
  /** The values as they stand, which the person may edit. */
  values?: Json;
  /** It counts as rejected from then on. In epoch milliseconds. */
  expires_at?: number;
  /** Only these users may decide. */
  approvers?: string[];
}

export type Verdict = { decision: Decision; by: string; comment: string; values?: Json };

export type ControlAction = "pause" | "steer" | "abort";

/** Stands for a credential in a masked event. */
export const MASK = "[masked]";

/** Who controlled an agent, when no person did. */
export const SUPERVISOR = "the supervisor";

/** One turn of a conversation. `exchanges` are the messages of the tool calls that came between. */
export type Turn = { input: string; output: string; exchanges?: Json[] };

/** What a step adds to the conversation, once the run completes. */
export type Remembered = { input?: string; key?: string; exchanges?: Json[] };

/**
 * One visit of one step. `key` is the step's id, plus the loop rounds: `draft@2`. A nested visit's key starts with
 * its parent's, then the item, round or tool call: `each/3/draft`. A step of a subflow is named `workflow/id`.
 */
interface OfVisit {
  key: string;
  step: string;
}

/** One attempt at one of the visit's calls to a model or a server. Both count from 1. */
interface OfCall extends OfVisit {
  call: number;
  attempt: number;
}

export type RerunReason = "has changed" | "is new" | "failed";

/** The run that a fork goes on from. */
export interface ForkOrigin {
  run: string;
  /** Steps' ids, or visits' keys. */
  from: string[];
  /** The other steps that could not be reused, with the reason. */
  also: Record<string, RerunReason>;
}

export type EventBody =
  | {
      type: "run.started";
      workflow: string;
      /** Set if a published version was run. */
      version?: number;
      /** Relative to the project. */
      file: string;
      input: Json;
      user: string;
      /** The user's teams. Only a run of the service has them. */
      teams?: string[];
      /** The slot of `trigger.schedule` that it is for, in ISO 8601. */
      scheduled_at?: string;
      session: string;
      /** The session's earlier turns that the workflow can use, by memory key. The default key is empty. */
      memory: Record<string, Turn[]>;
      allow_side_effects: boolean;
      until?: string;
      fork?: ForkOrigin;
      /** The files themselves are stored beside the journal. */
      attachments?: { name: string; size: number }[];
    }
  | { type: "run.resumed" }
  | { type: "run.waiting" }
  /** Under the debugger, the run has stood still for this long. */
  | { type: "run.held"; duration_ms: number }
  /** A person changed these names in the debugger, before the visit started. A step's result is `steps.<id>`. */
  | (OfVisit & { type: "names.edited"; names: Record<string, Json> })
  | {
      type: "run.finished";
      status: "completed" | "failed" | "cancelled";
      output: Json;
      error?: RunError;
    }
  | (OfVisit & {
      type: "step.started";
      kind: string;
      /** The key of the visit that this one is nested in. */
      parent?: string;
      /** The Map item whose `max_steps` it counts against. */
      item?: string;
      /** For a tool that is not a step: the entry of its agent that offers it, such as `mcp:files`. */
      tool?: string;
      /** For a tool's call: its arguments. */
      args?: Json;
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
      /** What the next step gets, where that is neither the result nor what this step was given. */
      passes?: Json;
      /** Further names that it wrote. */
      names?: Record<string, Json>;
      remember?: Remembered;
      error?: RunError;
      duration_ms: number;
      /** A test's mock stood in for the step. */
      mocked?: boolean;
      /** A fork took it from the earlier run. */
      reused?: boolean;
    })
  /** The step never ran and can no longer be reached. */
  | { type: "step.skipped"; step: string }
  | (OfCall & {
      type: "call.started";
      /** What is sent, without credentials: `{model, messages}` or `{method, url, body}`. */
      request: Json;
      /** It changes an outside system. */
      write?: boolean;
      /** It changes the project's KV values or records. */
      changes_data?: boolean;
      /** The mock model answers this call. Every surface must say so. */
      mock?: boolean;
    })
  | (OfCall & { type: "call.finished"; response?: Json; error?: CallError; usage?: Usage; note?: string })
  | (OfVisit & Question & { type: "approval.requested"; id: string; reused?: boolean })
  | (OfVisit & Verdict & { type: "approval.decided"; id: string })
  /** An agent was paused, steered or aborted before this turn. `request` numbers those that people made. */
  | (OfVisit & {
      type: "agent.controlled";
      turn: number;
      action: ControlAction;
      message: string;
      by: string;
      request?: number;
    })
  /** A piece of a model's reply. Only sent live: the journal keeps the whole reply instead. */
  | (OfVisit & { type: "text.delta"; text: string });

/** An entry of a run's journal and, once masked, of its trace. `at` is in epoch milliseconds. */
export type RunEvent = EventBody & { at: number };

export type EventOf<Type extends RunEvent["type"]> = Extract<RunEvent, { type: Type }>;
