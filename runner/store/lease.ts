import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { UserError } from "../../language/problems.ts";
import type { Database } from "./database.ts";

export const UNFINISHED = "status IN ('running', 'waiting')";

/** Who takes leases, and for how long. */
export interface Holder {
  name: string;
  milliseconds: number;
}

/** Among machines, a process's id says nothing: two containers may share a host's name. */
export function holderFor({ isShared }: Database): Holder {
  return isShared
    ? { name: randomUUID(), milliseconds: 15_000 }
    : { name: `${process.pid}@${hostname()}`, milliseconds: 30_000 };
}

/** The right to write one run's journal. Each claim raises the fence, which shuts out the holder before. */
export interface Lease {
  runId: string;
  fence: number;
  /** How many batches the journal has, so that one is stored once however often it is sent. */
  batches: number;
}

export class LeaseLost extends UserError {
  constructor(runId: string) {
    super(`Another process has taken over run ${runId}.`);
  }
}

function hasEnded(owner: string): boolean {
  const [pid, host] = owner.split("@");
  if (host !== hostname()) return false;
  try {
    // Signal 0 only asks whether the process exists.
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

/** A process on this machine that has ended need not be waited out. */
export function isHeld({ owner, lease_until }: { owner: string | null; lease_until: number }): boolean {
  return owner !== null && lease_until > Date.now() && !hasEnded(owner);
}
