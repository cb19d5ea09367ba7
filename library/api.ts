/** The package's types. They name nothing of the implementation, so they need no other package's types. */
import type { Evaluation } from "../protocol/evaluation.ts";
import type { Decision, Json, RunEvent } from "../protocol/events.ts";
import type { RunResult } from "../protocol/results.ts";
import type { Publication, Rollout } from "../protocol/versions.ts";

export type { Evaluation, Json, Publication, Rollout, RunEvent, RunResult };

export interface LoadOptions {
  /** Where `${NAME}` is looked up before the project's `.env`. The default is the process's environment. */
  environment?: Readonly<Record<string, string | undefined>>;
  /** Whom runs and decisions are recorded for. The default is the account's name. */
  user?: string;
}

/** Lines and columns count from 1. */
export interface Problem {
  file: string;
  line: number;
  column: number;
  severity: "error" | "warning" | "info";
  code: string;
  message: string;
}

export interface Watching {
  /** Is given each masked event. */
  onEvent?: (event: RunEvent) => void;
  /** Cancels the run. */
  signal?: AbortSignal;
}

export interface RunOptions extends Watching {
  input?: Json;
  /** Continues a conversation. */
  session?: string;
  allowSideEffects?: boolean;
}

export interface DecideOptions extends Watching {
  comment?: string;
  /** A form's fields, or the tool's arguments to change. */
  values?: Json;
}

export interface EvaluateOptions {
  /** Cases at a time. The default is 4. */
  concurrency?: number;
  /** How many times each case runs. */
  repeat?: number;
  allowSideEffects?: boolean;
  signal?: AbortSignal;
}

/** Each call reads the files afresh and holds nothing open. What cannot be done rejects, with a message to show. */
export interface AgentProject {
  readonly root: string;
  check(): Promise<Problem[]>;
  /** `workflow` is a name, or `name@version`. A run that fails or waits is a result, not a rejection. */
  run(workflow: string, options?: RunOptions): Promise<RunResult>;
  /** Answers one of a waiting run's `approvals`, and continues the run. */
  decide(approvalId: string, decision: Decision, options?: DecideOptions): Promise<RunResult>;
  /** Stores one evaluation for each `Tests` document of the workflow, which is a name or `name@version`. */
  evaluate(workflow: string, options?: EvaluateOptions): Promise<Evaluation[]>;
  publish(workflow: string, options?: { requireEvaluation?: boolean }): Promise<Publication>;
  /** `version` is `name@version`, and `canary` a percentage of sessions. */
  deploy(version: string, options?: { canary?: number; requireEvaluation?: boolean }): Promise<Rollout>;
  rollback(workflow: string): Promise<Rollout>;
}

/** Opens the project that a folder is in. The default is the current folder. */
export declare function load(folder?: string, options?: LoadOptions): Promise<AgentProject>;
