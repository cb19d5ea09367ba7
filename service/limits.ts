import { OPERATOR } from "../language/documents/access.ts";
import { Refusal } from "./refusal.ts";

export interface Limits {
  /** In bytes. */
  maxBody: number;
  maxRuns: number;
  maxUserRuns?: number;
  /** Requests a minute, for one user. */
  rateLimit?: number;
}

export const SCHEDULER = "agentgraph:schedule";
const MINUTE = 60_000;
const USER_DEFAULTS = { maxUserRuns: 20, rateLimit: 600 };

/** The static token may stand for a whole application, and the scheduler for every workflow, so they have no default. */
export function limitFor(user: string, limits: Partial<Limits>, name: keyof typeof USER_DEFAULTS): number {
  return limits[name] ?? (user === OPERATOR || user === SCHEDULER ? Infinity : USER_DEFAULTS[name]);
}

/** Counts each user's requests in windows of a minute. */
export class RateLimit {
  private readonly limits: Limits;
  /** The oldest first, so those that are over are dropped from the front. */
  private readonly windows = new Map<string, { endsAt: number; count: number }>();

  constructor(limits: Limits) {
    this.limits = limits;
  }

  count(user: string, now = performance.now()): void {
    for (const [other, { endsAt }] of this.windows) {
      if (endsAt > now) break;
      this.windows.delete(other);
    }
    const window = this.windows.get(user) ?? { endsAt: now + MINUTE, count: 0 };
    this.windows.set(user, window);
    const limit = limitFor(user, this.limits, "rateLimit");
    if (++window.count <= limit) return;
    const seconds = Math.ceil((window.endsAt - now) / 1000);
    throw new Refusal("rate_limited", `The limit is ${limit} requests a minute. Try again in ${seconds} s.`, {
      "retry-after": String(seconds),
    });
  }
}
