import type { Mock } from "../../language/documents/tests.ts";
import type { Workflow } from "../../language/graph/workflow.ts";
import type { Snapshot } from "../../language/project/snapshot.ts";
import type { Names } from "../../language/templates/render.ts";
import type { EventOf } from "../../protocol/events.ts";
import type { Recording } from "../recording/recording.ts";
import type { Resources } from "../secrets/resources.ts";
import type { RunData } from "../store/data.ts";
import type { Activity } from "./activity.ts";
import type { Approvals } from "./approvals.ts";
import type { Clock } from "./clock.ts";
import type { Controls } from "./controls.ts";
import type { Journal } from "./journal.ts";
import type { RunLimits } from "./limits.ts";
import type { Shared } from "./shared.ts";
import type { Finish, Task } from "./task.ts";
import type { Attachment } from "../attachments/attachment.ts";

/** The engine's one pause point. */
export interface Debugger {
  /** Aborted to cancel the run. */
  signal: AbortSignal;
  /** Is given each visit before it starts, and calls `work` when the visit may go on. */
  around(
    reached: { run: Run; frame: Frame; task: Task; signal: AbortSignal },
    work: () => Finish | Promise<Finish>,
  ): Promise<Finish>;
}

/** What all the visits of one run share, however deeply they are nested. */
export interface Run {
  id: string;
  started: EventOf<"run.started">;
  /** The root's, which holds those of the workflows that it can call. */
  snapshot: Snapshot;
  attachments: Attachment[];
  data?: RunData;
  /** For a test case that is recorded or replayed. */
  recording?: Recording;
  journal: Journal;
  approvals: Approvals;
  controls: Controls;
  shared: Shared;
  activity: Activity;
  limits: RunLimits;
  clock: Clock;
  debug?: Debugger;
  /** `visit` counts from 1. */
  mockFor?(step: string, visit: number): Mock | undefined;
  /** Brings in what other processes have asked of the run. */
  listen(): Promise<void>;
}

/** One list of steps being run: the workflow's own, a subflow's, or a step's inline ones for one item or round. */
export interface Frame {
  snapshot: Snapshot;
  resources: Resources;
  workflow: Workflow;
  /** The names that its own steps have not written. */
  outer: Names;
  /** What its visits' keys start with. */
  prefix: string;
  /** The key of the visit that it is nested in. */
  parent?: string;
  /** What its steps' ids start with in events: nothing, or a subflow's name and a slash. */
  qualifier: string;
  /** How many workflows deep it is. The run's own is 1. */
  depth: number;
  /** The Map item that its steps are counted against. */
  item?: string;
  /** How many items or rounds came before, so that a list of mocks gives each its own. */
  ordinal: number;
}
