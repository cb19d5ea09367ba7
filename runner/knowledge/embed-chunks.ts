import { setTimeout as sleep } from "node:timers/promises";
import type { Usage } from "../../protocol/events.ts";
import { batchLength, embed, MOST_BATCH_TEXTS } from "../models/embed.ts";
import type { SharedEmbeddings } from "../store/embeddings.ts";
import type { Base, Embedder, Shelf } from "./base.ts";
import { counted } from "./counted.ts";
import { unit, type VectorTable } from "./vector-table.ts";

const COPIED_AT_ONCE = 500;
const TURN_POLL_MILLISECONDS = 100;

interface Round {
  table: VectorTable;
  embedder: Embedder;
  /** Only where several machines use the store. */
  shared: SharedEmbeddings | undefined;
  signal: AbortSignal;
}

interface Gained {
  vectors: number;
  usage?: Usage;
}

async function fromModel({ table, embedder, shared, signal }: Round): Promise<Gained> {
  const chunks = table.lacking(MOST_BATCH_TEXTS);
  if (chunks.length === 0) return { vectors: 0 };
  const texts = chunks.map(({ text }) => embedder.documentPrefix + text);
  const batch = chunks.slice(0, batchLength(texts));
  const { vectors, usage } = await embed(embedder.endpoint, texts.slice(0, batch.length), signal);
  const byHash = new Map(batch.map(({ hash }, at) => [hash, unit(vectors[at] as number[])]));
  await shared?.add(byHash);
  table.add(embedder.identity, byHash);
  return { vectors: batch.length, usage };
}

async function fromStore({ table, embedder }: Round, shared: SharedEmbeddings): Promise<Gained | undefined> {
  const hashes = table.lacking(COPIED_AT_ONCE).map(({ hash }) => hash);
  if (hashes.length === 0) return { vectors: 0 };
  const found = await shared.find(hashes);
  if (found.size === 0) return undefined;
  table.add(embedder.identity, found);
  return { vectors: found.size };
}

async function nextVectors(round: Round): Promise<Gained> {
  const { shared, signal } = round;
  if (!shared) return fromModel(round);
  for (;;) {
    const gained =
      (await fromStore(round, shared)) ??
      // The turn before may have ended since that look.
      (await shared.ifMyTurn(async () => (await fromStore(round, shared)) ?? fromModel(round)));
    if (gained) return gained;
    await sleep(TURN_POLL_MILLISECONDS, undefined, { signal });
  }
}

/** At most one request to the model a round. Where it takes several rounds, each tenth of the way has a note. */
export async function embedChunks(base: Base, shelf: Shelf, total: number): Promise<void> {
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
        const { signal } = channel;
        const { vectors: table } = await base.open(shelf, channel);
        const shared = base.sharedEmbeddings(channel);
        const { vectors, usage } = await table.alone(
          () => nextVectors({ table, embedder, shared, signal }),
          signal,
        );
        const now = Math.min(done + vectors, total);
        const note = `[${name}] Embedded ${now.toLocaleString("en-US")} of ${counted(total, "chunk")}.`;
        const response = { done: now, isOver: table.lacking(1).length === 0 };
        return { response, usage, note: total > vectors && tenthOf(now) > tenthOf(done) ? note : undefined };
      },
      accept: (response) => response,
    }));
  }
}
