import { addAbortListener } from "node:events";

/** Stops waiting when the signal aborts. The work itself goes on, for whoever else waits on it. */
export async function untilAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  const aborted = Promise.withResolvers<never>();
  const listener = addAbortListener(signal, () => aborted.reject(signal.reason));
  try {
    return await Promise.race([work, aborted.promise]);
  } finally {
    listener[Symbol.dispose]();
  }
}

const children = new WeakMap<AbortSignal, Set<ChildAbort>>();

function childrenOf(parent: AbortSignal): Set<ChildAbort> {
  const known = children.get(parent);
  if (known) return known;
  const all = new Set<ChildAbort>();
  children.set(parent, all);
  addAbortListener(parent, () => {
    for (const child of all) child.abort(parent.reason);
  });
  return all;
}

/**
 * Aborts with its parent, or by itself. `AbortSignal.any` does that too, but in Node 22 collecting each such signal
 * walks all the others of its source, which makes a long Map quadratic.
 */
export class ChildAbort extends AbortController {
  private readonly siblings: Set<ChildAbort> | undefined;

  constructor(parent: AbortSignal) {
    super();
    if (parent.aborted) this.abort(parent.reason);
    else this.siblings = childrenOf(parent).add(this);
  }

  override abort(reason?: unknown): void {
    this.release();
    super.abort(reason);
  }

  /** For work that is over. Its parent forgets it. */
  release(): void {
    this.siblings?.delete(this);
  }
}
