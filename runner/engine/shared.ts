export interface Closable {
  close(): Promise<void>;
}

/** What a run's steps share while one process works on it, such as a server that was started for them. */
export class Shared {
  private readonly opened = new Map<string, Promise<Closable>>();
  private readonly closing = new AbortController();

  get<Thing extends Closable>(key: string, open: (signal: AbortSignal) => Promise<Thing>): Promise<Thing> {
    this.closing.signal.throwIfAborted();
    const known = this.opened.get(key);
    if (known) return known as Promise<Thing>;
    const opening = open(this.closing.signal);
    this.opened.set(key, opening);
    // A retry may try to open it again.
    opening.catch(() => this.opened.delete(key));
    return opening;
  }

  async close(): Promise<void> {
    if (this.opened.size === 0) return;
    this.closing.abort();
    await Promise.allSettled(Array.from(this.opened.values(), async (opening) => (await opening).close()));
  }
}
