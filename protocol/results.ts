import type { WorkflowCoverage } from "./coverage.ts";
import type { Json, Question, RunError, Usage } from "./events.ts";
import type { RunStatus } from "./run-state.ts";

/** A run that has gone as far as it can. This is what `agentgraph run --json` prints. */
export interface RunResult {
  run_id: string;
  status: "completed" | "failed" | "waiting" | "cancelled";
  output: Json;
  error: RunError | null;
  /** One entry for each finished visit, then the steps that never ran. */
  steps: { id: string; status: "completed" | "failed" | "skipped"; signal: string | null }[];
  approvals: PendingApproval[];
  usage: Usage;
  /** The mock model gave at least one answer. */
  mock: boolean;
}

/** `kind` is left out for a plain approval. */
export interface PendingApproval extends Omit<Question, "kind"> {
  id: string;
  step: string;
  kind?: Question["kind"];
}

export interface RunSummary {
  run_id: string;
  status: RunStatus;
  workflow: string;
  /** Relative to the project. */
  file: string;
  /** ISO 8601. */
  started_at: string;
  mock: boolean;
}

export type RecordingMode = "record" | "replay";

export interface AssertionFailure {
  /** The key under `expected` that failed. */
  assertion: string;
  /** `judge_unavailable`, or the error code of a run that failed. */
  code?: string;
  message: string;
  expected: string;
  actual: string;
  /** For a stale recording: the lines of the request that changed. */
  diff?: string;
  /** Absolute, with a 1-based line and column: the assertion, or the case if it has none there. */
  file: string;
  line: number;
  column: number;
}

/** What a judge made of the output, by one criterion. */
export interface Score {
  criterion: string;
  /** From 0 to 1. */
  score: number;
  passed: boolean;
  reason: string;
  /** As `provider/name`. */
  model: string;
  rubric_version: number;
}

export interface CaseResult {
  id: string;
  /** The name of the `Tests` document. */
  suite: string;
  /** Absolute. */
  file: string;
  status: "passed" | "failed";
  failures: AssertionFailure[];
  duration_ms: number;
  mock: boolean;
  /** The workflow's own, without the judge's. */
  usage: Usage;
  scores?: Score[];
  /** A recording answered its calls. */
  replayed?: boolean;
  /** Whether what it expects of steps and tools held. Absent if it expects nothing of them. */
  calls_right?: boolean;
  /** Masked. Only a traced case has it. */
  output?: string;
  /** For a case that ran several times. The other fields are those of its first failure, else of its first run. */
  repeats?: { passed: number; total: number; durations_ms: number[]; usage: Usage };
}

/** What `agentgraph test --json` prints. */
export interface TestReport {
  passed: number;
  failed: number;
  gate_passed: boolean;
  cases: CaseResult[];
  coverage?: WorkflowCoverage[];
}
