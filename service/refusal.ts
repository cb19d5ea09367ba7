import type { ContentfulStatusCode } from "hono/utils/http-status";
import { StoreUnavailable } from "../runner/store/database.ts";

const STATUSES = {
  invalid_request: 400,
  invalid_input: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  rate_limited: 429,
  too_many_runs: 429,
  internal: 500,
  unavailable: 503,
} as const;

/** A request that the service will not carry out. The message is for the caller. */
export class Refusal extends Error {
  readonly code: keyof typeof STATUSES;
  readonly status: ContentfulStatusCode;
  readonly headers: Record<string, string>;

  constructor(code: Refusal["code"], message: string, headers: Record<string, string> = {}) {
    super(message);
    this.code = code;
    this.status = STATUSES[code];
    this.headers = headers;
  }

  /** In the shape that OpenAI's clients read too. */
  get body(): { error: { code: string; message: string } } {
    return { error: { code: this.code, message: this.message } };
  }
}

export type Log = (line: string) => void;

/** A fault of the service's own goes to the log, and not to the caller. */
export function asRefusal(error: unknown, log: Log): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof StoreUnavailable)
    return new Refusal("unavailable", "The service cannot reach its database.", { "retry-after": "1" });
  log(`A request failed: ${(error as Error).message}`);
  return new Refusal("internal", "The service failed. Its log has the cause.");
}
