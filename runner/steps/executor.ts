import type { Mock } from "../../language/documents/tests.ts";
import type { Json } from "../../language/json.ts";
import type { Retry } from "../../language/steps/definition.ts";
import type { Names } from "../../language/templates/render.ts";
import type { Decision, Usage } from "../../protocol/events.ts";
import type { Channel } from "../models/chat.ts";
import type { Resources } from "../secrets/resources.ts";

export interface StepOutput {
  result: Json;
  /** `default` if absent. */
  signal?: string;
}

/** One request to the outside, which the engine journals, times out and retries. */
export interface Call<Response extends Json, Result> {
  /** For the trace. It holds no credentials: `send` adds those. */
  request: Json;
  timeoutSeconds: number;
  retry?: Retry;
  /** The mock model answers it. */
  mock?: boolean;
  send(channel: Channel): Promise<{ response: Response; usage?: Usage; note?: string }>;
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
  /** Set for a write. It is the same for each attempt at this visit. */
  readonly idempotencyKey: string | undefined;
  branches(): Branch[];
  call<Response extends Json, Result>(call: Call<Response, Result>): Promise<Result>;
  ask(message: string): Promise<Verdict>;
}

export interface Executor<Step> {
  run(step: Step, context: StepContext): StepOutput | Promise<StepOutput>;
  /** Completes a test's mock that gives only a result, or only a signal. */
  standIn?(step: Step, mock: Mock): StepOutput;
}
