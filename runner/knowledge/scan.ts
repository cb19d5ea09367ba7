import { counted } from "./counted.ts";
import type { Base } from "./base.ts";
import type { IndexedDocument, PassageIndex } from "./passage-index.ts";
import { readSource, type SourceFile } from "./sources.ts";

export const ROUND_MILLISECONDS = 1000;
/** What a round has read is held in memory, and written in one transaction. */
const ROUND_BYTES = 4_000_000;
const FILES_AT_ONCE = 8;
const FAULTS_NAMED = 10;

/** One look at a base's sources, and the files that it found changed. */
export class Scan {
  private readonly base: Base;
  private readonly index: PassageIndex;
  private readonly changed: SourceFile[] = [];
  private readonly removed: string[] = [];
  private readonly isEmpty: boolean;
  private read = 0;

  constructor(base: Base, index: PassageIndex, files: Map<string, SourceFile>) {
    const known = index.versions();
    this.base = base;
    this.index = index;
    for (const file of files.values()) if (known.get(file.source) !== file.version) this.changed.push(file);
    for (const source of known.keys()) if (!files.has(source)) this.removed.push(source);
    this.isEmpty = files.size === 0 && Boolean(base.spec.sources?.length);
  }

  get isDone(): boolean {
    return this.read === this.changed.length;
  }

  async advance(signal: AbortSignal): Promise<void> {
    const { base, index, changed, removed } = this;
    const until = performance.now() + ROUND_MILLISECONDS;
    const documents: IndexedDocument[] = [];
    let bytes = 0;
    const hasRoom = (): boolean => bytes < ROUND_BYTES && performance.now() < until;
    while (this.read + documents.length < changed.length && hasRoom()) {
      const next = this.read + documents.length;
      const some = changed.slice(next, next + FILES_AT_ONCE);
      const files = some.slice(
        0,
        some.findIndex(({ file }) => (bytes += file.size) >= ROUND_BYTES) + 1 || undefined,
      );
      documents.push(...(await Promise.all(files.map((file) => readSource(file, base, signal)))));
    }
    signal.throwIfAborted();
    await index.write(documents, this.read === 0 ? removed : [], signal);
    this.read += documents.length;
  }

  /** Skipped files are named at every search, so that none stays missing unnoticed. */
  get news(): string[] {
    const { changed, removed, isDone, read } = this;
    const faults = isDone ? this.index.faults() : [];
    return [
      changed.length > 0 &&
        `Read ${read.toLocaleString("en-US")} of ${counted(changed.length, "new or changed file")}.`,
      isDone && removed.length > 0 && `Dropped ${counted(removed.length, "file")}.`,
      this.isEmpty && 'No file of its sources fits "include" and "exclude".',
      ...faults.slice(0, FAULTS_NAMED).map((fault) => `Skipped: ${fault}`),
      faults.length > FAULTS_NAMED && `"agentgraph index" names ${faults.length - FAULTS_NAMED} more.`,
    ].filter((line) => line !== false);
  }
}
