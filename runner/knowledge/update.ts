/**
 * Brings an index up to date in rounds. Each is a call of its own, so the trace shows progress, limits are checked
 * between requests, and work that was cut short goes on from where it stopped.
 */
import { batchLength, embed, MOST_BATCH_TEXTS } from "../models/embed.ts";
import type { CallChannel } from "../steps/executor.ts";
import type { Base, Shelf } from "./base.ts";
import { chunksOf } from "./chunks.ts";
import type { IndexedDocument, PassageIndex } from "./passage-index.ts";
import { listSources, readSource, type SourceFile } from "./sources.ts";

const ROUND_MILLISECONDS = 1000;
const FILES_AT_ONCE = 8;
const FAULTS_NAMED = 10;

/** How many chunks on each shelf have no vector yet. */
type Lacking = Record<Shelf, number>;

function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

function lackingIn({ vectors }: PassageIndex, { embedder }: Base): number {
  if (!embedder) return 0;
  vectors.use(embedder.identity);
  return vectors.countLacking();
}

function ingestedDocument(base: Base, source: string, text: string): IndexedDocument {
  return {
    source,
    version: base.recipe,
    text,
    chunks: chunksOf({ pieces: [text], unit: "line" }, base.chunking),
  };
}

/** One look at a base's sources, and the files that it found changed. */
class Scan {
  private readonly base: Base;
  private readonly index: PassageIndex;
  private readonly changed: SourceFile[];
  private readonly removed: string[];
  private readonly isEmpty: boolean;
  private read = 0;

  constructor(base: Base, index: PassageIndex, files: Map<string, SourceFile>) {
    const known = index.versions();
    this.base = base;
    this.index = index;
    this.changed = [...files.values()].filter(({ source, version }) => known.get(source) !== version);
    this.removed = [...known.keys()].filter((source) => !files.has(source));
    this.isEmpty = files.size === 0 && Boolean(base.spec.sources?.length);
  }

  get isDone(): boolean {
    return this.read === this.changed.length;
  }

  async advance(signal: AbortSignal): Promise<void> {
    const { base, index, changed, removed } = this;
    const until = performance.now() + ROUND_MILLISECONDS;
    const documents: IndexedDocument[] = [];
    while (this.read + documents.length < changed.length && performance.now() < until) {
      const next = this.read + documents.length;
      const files = changed.slice(next, next + FILES_AT_ONCE);
      documents.push(...(await Promise.all(files.map((file) => readSource(file, base, signal)))));
    }
    signal.throwIfAborted();
    index.write(documents, this.read === 0 ? removed : []);
    this.read += documents.length;
    if (this.isDone && changed.length + removed.length > 0) index.vectors.dropUnused();
  }

  /** Skipped files are named at every search, so that none stays missing unnoticed. */
  get news(): string | undefined {
    const { changed, removed, isDone, read } = this;
    const faults = isDone ? this.index.faults() : [];
    const news = [
      changed.length > 0 &&
        `Read ${read.toLocaleString("en-US")} of ${counted(changed.length, "new or changed file")}.`,
      isDone && removed.length > 0 && `Dropped ${counted(removed.length, "file")}.`,
      this.isEmpty && 'No file of its sources fits "include" and "exclude".',
      ...faults.slice(0, FAULTS_NAMED).map((fault) => `Skipped: ${fault}`),
      faults.length > FAULTS_NAMED && `"agentgraph index" names ${faults.length - FAULTS_NAMED} more.`,
    ].filter(Boolean);
    return news.length === 0 ? undefined : `[${this.base.name}] ${news.join(" ")}`;
  }
}

async function openIngested(base: Base, channel: CallChannel): Promise<PassageIndex> {
  const index = await base.open("ingested", channel);
  index.write(
    index.textsOtherThan(base.recipe).map(({ source, text }) => ingestedDocument(base, source, text)),
  );
  return index;
}

async function indexFiles(base: Base): Promise<Lacking> {
  // Only calls touch it, so a resumed run simply looks again.
  let scan: Scan | undefined;
  for (;;) {
    const lacking = await base.caller.call<Lacking | null, Lacking | null>({
      ...base.callLimits,
      request: { index: base.name },
      whenReplayed: { sources: 0, ingested: 0 },
      isLookup: true,
      async send(channel) {
        const index = await base.open("sources", channel);
        scan ??= new Scan(base, index, await listSources(base, channel));
        await scan.advance(channel.signal);
        const response = scan.isDone
          ? { sources: lackingIn(index, base), ingested: lackingIn(await openIngested(base, channel), base) }
          : null;
        return { response, note: scan.news };
      },
      accept: (response) => response,
    });
    if (lacking) return lacking;
  }
}

/** One request a round. Where it takes several, each tenth of the way has a note. */
async function embedChunks(base: Base, shelf: Shelf, total: number): Promise<void> {
  const { embedder, name } = base;
  if (!embedder) return;
  const tenthOf = (count: number): number => Math.floor((count * 10) / total);
  for (let done = 0, isOver = total === 0; !isOver; ) {
    ({ done, isOver } = await base.caller.call({
      ...base.callLimits,
      request: { index: name, model: embedder.endpoint.name },
      isLookup: true,
      mock: base.isMock,
      whenReplayed: { done: total, isOver: true },
      async send(channel) {
        const { vectors: table } = await base.open(shelf, channel);
        return table.alone(async () => {
          const chunks = table.lacking(MOST_BATCH_TEXTS);
          if (chunks.length === 0) return { response: { done, isOver: true } };
          const texts = chunks.map(({ text }) => embedder.documentPrefix + text);
          const length = batchLength(texts);
          const { vectors, usage } = await embed(embedder.endpoint, texts.slice(0, length), channel.signal);
          table.add(embedder.identity, chunks.slice(0, length), vectors);
          const now = Math.min(done + length, total);
          const note = `[${name}] Embedded ${now.toLocaleString("en-US")} of ${counted(total, "chunk")}.`;
          const response = { done: now, isOver: table.lacking(1).length === 0 };
          return { response, usage, note: total > length && tenthOf(now) > tenthOf(done) ? note : undefined };
        }, channel.signal);
      },
      accept: (response) => response,
    }));
  }
}

export async function bringUpToDate(base: Base): Promise<void> {
  const { sources, ingested } = await indexFiles(base);
  await embedChunks(base, "sources", sources);
  await embedChunks(base, "ingested", ingested);
}

/** Gives the number of chunks. Doing it twice is the same as doing it once. */
export async function ingestText(base: Base, source: string, text: string): Promise<number> {
  const { chunks, lacking } = await base.caller.call({
    ...base.callLimits,
    request: { ingest: base.name, source, characters: text.length },
    idempotent: true,
    // The text itself, since its length depends on its line endings.
    details: () => ({ characters: undefined, text, chunking: base.chunking }),
    async send(channel) {
      const index = await base.open("ingested", channel);
      const replaces = index.has(source);
      const document = ingestedDocument(base, source, text);
      index.write(document.chunks.length > 0 ? [document] : [], [source]);
      if (replaces) index.vectors.dropUnused();
      return { response: { chunks: document.chunks.length, lacking: lackingIn(index, base) } };
    },
    accept: (response) => response,
  });
  await embedChunks(base, "ingested", lacking);
  return chunks;
}
