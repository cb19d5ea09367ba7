import type { Mock } from "../../language/documents/tests.ts";
import type { Json } from "../../language/json.ts";
import type { Retry } from "../../language/steps/definition.ts";
import type { Names } from "../../language/templates/render.ts";
import type { Decision, Usage } from "../../protocol/events.ts";
import type { Channel } from "../models/chat.ts";
import type { Resources } from "../secrets/resources.ts";
import type { Closable } from "../engine/shared.ts";

export interface StepOutput {
  result: Json;
  /** `default` if absent. */
  signal?: string;
}

export interface CallChannel extends Channel {
  /** Set for a write. It is the same for each attempt, and after a resume. */
  idempotencyKey?: string;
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
  /** The other side says that repeating it is harmless. */
  idempotent?: boolean;
  /** The mock model answers it. */
  mock?: boolean;
  send(channel: CallChannel): Promise<{ response: Response; usage?: Usage; note?: string }>;
  /** Reads the response, which may come from the journal. It throws a `Failure` for one of no use. */
  accept(response: Response): Result;
}

export interface Verdict {
  decision: Decision;
  comment: string;
  by: string;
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
  branches(): Branch[];
  call<Response extends Json, Result>(call: Call<Response, Result>): Promise<Result>;
  ask(message: string): Promise<Verdict>;
}

export interface Executor<Step> {
  run(step: Step, context: StepContext): StepOutput | Promise<StepOutput>;
  /** Completes a test's mock that gives only a result, or only a signal. */
  standIn?(step: Step, mock: Mock): StepOutput;
}
