import type { Json } from "../../language/json.ts";
import type { EventOf } from "../../protocol/events.ts";
import type { Resources } from "../secrets/resources.ts";
import type { Call } from "../steps/executor.ts";

export type Outcome = Pick<EventOf<"call.finished">, "response" | "error" | "usage" | "note">;

export interface Attempt {
  /** The visit's key. */
  key: string;
  call: Pick<Call<Json, unknown>, "request" | "details" | "whenReplayed">;
  signal: AbortSignal;
  /** Makes the call for real. It never throws. */
  send(): Promise<Outcome>;
}

/** Stands between the runs of one test case and the outside, to save what passes or to answer from what was saved. */
export interface Recording {
  readonly isReplay: boolean;
  /** What the case is to use in place of these. */
  resourcesFor(resources: Resources): Resources;
  exchange(attempt: Attempt): Promise<Outcome>;
  /** A value that differs from run to run, as it was when the case was recorded. */
  pin(runId: string, name: string, value: Json): Json;
}

/** All that decides a call's answer. */
export function requestOf({ request, details }: Attempt["call"]): Json {
  return details ? { ...(request as object), ...details() } : request;
}

/** Numbers a case's runs as they come, since their ids differ each time. */
export class PinNames {
  private readonly runs: string[] = [];

  of(runId: string, name: string): string {
    const number = this.runs.indexOf(runId) + 1 || this.runs.push(runId);
    return number === 1 ? name : `${name} ${number}`;
  }
}
