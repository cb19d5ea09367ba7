import type { Mock } from "../../language/documents/tests.ts";
import type { Json, JsonObject } from "../../language/json.ts";
import type { Retry } from "../../language/steps/definition.ts";
import type { Names } from "../../language/templates/render.ts";
import type { Question, Remembered, Turn, Usage, Verdict } from "../../protocol/events.ts";
import type { Channel } from "../models/chat.ts";
import type { Resources } from "../secrets/resources.ts";
import type { RunData } from "../store/data.ts";
import type { Closable } from "../engine/shared.ts";
import type { Node } from "../../language/graph/graph.ts";
import type { Workflow } from "../../language/graph/workflow.ts";
import type { Origin, Snapshot } from "../../language/project/snapshot.ts";
import type { Control } from "../engine/controls.ts";
import type { Attachment } from "../attachments/attachment.ts";

export interface StepOutput {
  /** Absent only where the step did not run. */
  result?: Json;
  /** `default` if absent. */
  signal?: string;
  /** What the next step gets, where that is neither the result nor what this step was given. */
  passes?: Json;
  /** Further names to write. */
  names?: Record<string, Json>;
  remember?: Remembered;
}

export interface CallChannel extends Channel {
  /** Set for a write. It is the same for each attempt, and after a resume. */
  idempotencyKey?: string;
  /** Like that key, but for any call. */
  callId(): string;
  /** The project's KV values and records. A run that is not stored, such as a test case, has none. */
  data?: RunData;
  /** Opens something once for the whole run. It is closed, and `open`'s signal aborted, when the run stops. */
  shared<Thing extends Closable>(key: string, open: (signal: AbortSignal) => Promise<Thing>): Promise<Thing>;
}

/** One request to the outside, which the engine journals, times out and retries. */
export interface Call<Response extends Json, Result> {
  /** For the trace. It holds no credentials: `send` adds those. */
  request: Json;
  timeoutSeconds: number;
  retry?: Retry;
  /** It changes an outside system, unless the step's `effect` says otherwise. The engine then guards it. */
  writes?: boolean;
  /** It changes the project's own data, which needs no leave, but which a fork must not do again unasked. */
  changesData?: boolean;
  /** It only finds out what the other side offers, so it is no write whatever the step's `effect`. */
  isLookup?: boolean;
  /** The other side says that repeating it is harmless. */
  idempotent?: boolean;
  /** The mock model answers it. */
  mock?: boolean;
  /** It stays in this process and always gives the same answer, so no recording keeps it. */
  isLocal?: boolean;
  /** What else decides the answer, beside `request`. A recording is stale once either changes. */
  details?: () => object;
  /** For upkeep that the later, recorded calls make needless: what a replay answers in its place. */
  whenReplayed?: Response;
  send(channel: CallChannel): Promise<{ response: Response; usage?: Usage; note?: string }>;
  /** Reads the response, which may come from the journal. It throws a `Failure` for one of no use. */
  accept(response: Response): Result;
}

export interface NestedFlow {
  /** Sets this flow apart from the visit's others. */
  slot?: number;
  /** Without one, the step's own inline steps are run. */
  workflow?: string;
  input: Json;
  /** Further names for inline steps. */
  names?: JsonObject;
  /** It has a `max_steps` of its own. */
  isItem?: boolean;
  /** How many items or rounds came before. */
  ordinal?: number;
  /** Says where a failure inside it was. */
  label: string;
}

/** One call of a tool, which is a visit of its own: of a step (`node`), or of `work`. */
export interface ToolVisit {
  slot: string;
  name: string;
  kind: string;
  /** The agent's entry that offers it, unless it is a step. */
  tool?: string;
  args: JsonObject;
  /** Which call of this tool it is, from 1. */
  number: number;
  settings?: { effect?: "read" | "write"; idempotent?: boolean };
  node?: Node;
  work?: (context: StepContext) => Json | Promise<Json>;
}

/** One branch into a step. Neither field is set for a branch that did not arrive. */
export interface Branch {
  step: string;
  value?: Json;
  error?: Json;
}

/**
 * All that an executor may touch. On resume it runs again from its first line, and each `call` or `ask`
 * that the journal has already is answered from there, so everything else that it does must be pure.
 */
export interface StepContext {
  readonly names: Names;
  readonly resources: Resources;
  /** The list of steps that this one is in. */
  readonly workflow: Workflow;
  readonly attachments: Attachment[];
  /** The run is a test case, so nothing that it keeps may outlast it. */
  readonly isTest: boolean;
  readonly allowsSideEffects: boolean;
  /** A test's mock for this visit. */
  readonly mock: Mock | undefined;
  mockOf(step: string, visit: number): Mock | undefined;
  /** The text of a file that the step names. */
  file(path: string): string;
  /** Where a line of the step's own `code` is written. Both count from 1. */
  originOfCode(line: number): Origin | undefined;
  callee(workflow: string): Snapshot;
  memory(key: string): Turn[];
  branches(): Branch[];
  call<Response extends Json, Result>(call: Call<Response, Result>): Promise<Result>;
  /** `scripted` is a test's answer. */
  ask(question: Question, scripted?: Verdict): Promise<Verdict>;
  /** Both throw the `Failure` of what they ran. */
  runFlow(flow: NestedFlow): Promise<Json>;
  runTool(visit: ToolVisit): Promise<StepOutput>;
  /** What an agent has been told before this turn, by people and by its supervisor. */
  controls(turn: number, supervisor: Control | undefined): Promise<Control[]>;
}

export interface Executor<Step> {
  run(step: Step, context: StepContext): StepOutput | Promise<StepOutput>;
  /** Completes a test's mock that gives only a result, or only a signal. */
  standIn?(step: Step, mock: Mock): StepOutput;
}
