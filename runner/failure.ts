import type { ErrorCode } from "../language/error-codes.ts";
import type { Origin } from "../language/project/snapshot.ts";
import type { CallError, RunError } from "../protocol/events.ts";

/** A step did not succeed. The message gives the cause and a way out. */
export class Failure extends Error {
  readonly detail: CallError;

  constructor(code: ErrorCode, message: string, more: Partial<CallError> = {}) {
    super(message);
    this.detail = { ...more, code, message };
  }

  static from(detail: CallError): Failure {
    return new Failure(detail.code, detail.message, detail);
  }

  /** The same failure, pointing at the document that has to be changed. */
  at(origin: Origin | undefined): Failure {
    return Failure.from({ ...this.detail, ...origin });
  }
}

export function detailOf(thrown: unknown): CallError {
  return thrown instanceof Failure
    ? thrown.detail
    : { code: "node_error", message: (thrown as Error).message };
}

export function parseFailure(message: string): Failure {
  return new Failure("parse_error", message, { cause: "parse_error" });
}

/** A failure on the way to a request, which was therefore never sent. */
export function beforeSending(thrown: unknown): Failure {
  return Failure.from({ ...detailOf(thrown), outcome_unknown: undefined });
}

/** A step passed a limit of its own, or was stopped. Unlike the run's limits, this has a route. */
export function limitFailure(signal: NonNullable<RunError["signal"]>, message: string): Failure {
  return new Failure(signal === "aborted" ? "node_error" : "budget_exceeded", message, { signal });
}

/** These are about the run as a whole, so no route, `on_error` or agent gets past them. */
const NEVER_ROUTED: ErrorCode[] = [
  "budget_exceeded",
  "cancelled",
  "side_effects_not_approved",
  "invalid_graph",
];

export function isRoutable({ code, signal }: RunError): boolean {
  return signal !== undefined || !NEVER_ROUTED.includes(code);
}

/** What went wrong, if a step may go on after it. Anything else is thrown on. */
export function survivable(thrown: unknown): CallError {
  if (thrown instanceof Failure && isRoutable(thrown.detail)) return thrown.detail;
  throw thrown;
}
