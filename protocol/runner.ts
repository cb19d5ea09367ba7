/**
 * The extension host and the runner's process, as JSON-RPC over Node's IPC channel.
 * A request that cannot start (a broken file, an unknown id) is refused with a message for the user.
 */
import { NotificationType, RequestType } from "vscode-jsonrpc";
import type { Snapshot } from "../language/project/snapshot.ts";
import type { ControlAction, Decision, Json, RunEvent } from "./events.ts";
import type { CaseResult, RecordingMode, RunResult, RunSummary, TestReport } from "./results.ts";

/** Paths are absolute. */
export interface SourceParams {
  file: string;
  /** The project, when no folder above the file has an `agentgraph.yaml`. */
  workspaceFolder: string;
  /** The editor's text of unsaved files, by path. */
  unsaved: Record<string, string>;
}

export interface StartParams extends SourceParams {
  workflow: string;
  input: Json;
  allowSideEffects: boolean;
  /** The paths of files to attach. */
  attachments?: string[];
  /** Runs that share one form a conversation. */
  session?: string;
  /** Only this step runs, and what leads to it. */
  until?: string;
  /** The id of a debug session. */
  debug?: string;
}

export interface RunRef {
  /** The project's folder, which holds the store. */
  root: string;
  runId: string;
}

export interface ForkParams extends RunRef, Pick<StartParams, "unsaved" | "allowSideEffects"> {
  /** Steps' ids, or visits' keys. */
  from: string[];
  /** For a run of a service: what it gave of it. */
  past?: { journal: RunEvent[]; snapshot: Snapshot };
}

export interface DecideParams {
  root: string;
  approvalId: string;
  decision: Decision;
  comment?: string;
  /** The filled form, or a tool's edited arguments. */
  values?: Json;
}

/** For the run's agents, between their turns. */
export interface ControlParams extends RunRef {
  action: ControlAction;
  message?: string;
}

export interface TestParams extends SourceParams {
  /** Every case of the file when absent, and every case of a suite that has no `id`. */
  cases?: { suite: string; id?: string }[];
  /** Only the cases that have one of these run. */
  tag?: string[];
  allowSideEffects?: boolean;
  recordings?: RecordingMode;
  coverage?: boolean;
  /** The id of a debug session. */
  debug?: string;
}

export interface CaseRef {
  file: string;
  suite: string;
  id: string;
  tags?: string[];
}

// These answer once the run has gone as far as it can. Meanwhile its events are sent.
export const startRun = new RequestType<StartParams, RunResult, void>("run/start");
export const forkRun = new RequestType<ForkParams, RunResult, void>("run/fork");
export const resumeRun = new RequestType<RunRef, RunResult, void>("run/resume");
/** Unlike `resumeRun`, it leaves a paused agent paused. */
export const advanceRun = new RequestType<RunRef, RunResult, void>("run/advance");
export const cancelRun = new RequestType<RunRef, RunResult, void>("run/cancel");
export const decideApproval = new RequestType<DecideParams, RunResult, void>("approval/decide");

/** Answers as soon as the request is stored, with the run's result if it had to be continued for it. */
export const controlRun = new RequestType<ControlParams, RunResult | null, void>("run/control");

/** Newest first: the latest 50, and every run that has not finished. */
export const listRuns = new RequestType<{ root: string }, RunSummary[], void>("run/list");
export const readTrace = new RequestType<RunRef, RunEvent[], void>("run/trace");

/** New masked events, in order. A continued run sends only what `readTrace` did not yet have. */
export const runEvents = new NotificationType<RunRef & { events: RunEvent[] }>("run/events");

/** Cancelling the request ends the cases under way, and the report lists none: each is sent as it finishes. */
export const runTests = new RequestType<TestParams, TestReport, void>("tests/run");
export const caseStarted = new NotificationType<CaseRef>("tests/caseStarted");
/** `trace` is the case's masked text trace. */
export const caseFinished = new NotificationType<{ result: CaseResult; trace: string[] }>(
  "tests/caseFinished",
);

/** Asked of the host: those of the names that the editor's secret storage holds for the project. */
export const readSecrets = new RequestType<{ root: string; names: string[] }, Record<string, string>, void>(
  "secrets/read",
);
