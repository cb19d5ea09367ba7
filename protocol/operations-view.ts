/** The extension host and the Operations view. The host makes every request, and no token is in any message. */
import type { ControlAction } from "./events.ts";
import type { Activity, Ending, LogLine, RolloutRecord, Traffic, WindowName } from "./operations.ts";
import type { PublishedWorkflow } from "./versions.ts";
import type { OpenQuestion } from "./webview.ts";

export type ServiceStatus =
  "stopped" | "starting" | "connecting" | "ready" | "stopping" | "unreachable" | "refused";

export interface OperationsChoice {
  /** The id of one of the listed services. */
  service: string;
  /** Empty for all. */
  workflow: string;
  window: WindowName;
  /** Empty for any. */
  ending: Ending | "";
}

/** The answer of `GET /v1/workflows`. */
export interface ServedCatalog {
  /** The main version comes before the canary. */
  workflows: { name: string; versions: { version: number; hash: string; weight: number }[] }[];
  refusals: { name: string; file: string; reason: string }[];
}

export interface ServedQuestion extends OpenQuestion {
  run_id: string;
  workflow: string;
  user: string;
}

/** One part of the page. A token may be good for some and not for others. */
export type Reading<Value> = { value: Value } | { problem: string };

export interface Readings {
  status: ServiceStatus;
  /** Why it is not ready. */
  problem?: string;
  catalog?: Reading<ServedCatalog>;
  traffic?: Reading<Traffic>;
  activity?: Reading<Activity>;
  rollouts?: Reading<RolloutRecord[]>;
  approvals?: Reading<{ questions: ServedQuestion[]; hasMore: boolean }>;
  log?: Reading<LogLine[]>;
}

export interface ToOperationsView extends Readings {
  type: "operations";
  services: { id: string; label: string }[];
  choice: OperationsChoice;
  isLocal: boolean;
  address?: string;
  /** What the project's files say, which the service may have yet to follow. */
  published: Reading<PublishedWorkflow[]>;
}

export type Operation =
  | { action: "choose"; choice: Partial<OperationsChoice> }
  | { action: "start" | "stop" | "connect" | "forget" | "setToken" | "copyAddress" | "copyToken" }
  | { action: "publish" | "findRun" }
  | { action: "deploy"; name: string; version: number; canary?: number }
  | { action: "rollBack"; name: string }
  | { action: "openRun"; runId: string }
  | { action: "controlRun"; runId: string; control: ControlAction | "resume" | "stop" };

export type FromOperationsView = { type: "operate"; operation: Operation };
