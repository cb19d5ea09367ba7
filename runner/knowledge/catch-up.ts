import type { IngestedTexts, Position } from "../store/ingested.ts";
import type { Base } from "./base.ts";
import { type Chunk, chunksOf } from "./chunks.ts";
import type { PassageIndex } from "./passage-index.ts";
import { ROUND_MILLISECONDS } from "./scan.ts";

export function ingestedChunks({ chunking }: Base, source: string, text: string): Chunk[] {
  return chunksOf(source, { pieces: [text], unit: "line" }, chunking);
}

/** One page of changes. Other runs may be at the same index, and whichever has a page first writes it. */
async function takePage(
  base: Base,
  index: PassageIndex,
  texts: IngestedTexts,
  signal: AbortSignal,
): Promise<boolean> {
  // In this order, an index can be ahead of its store only if that has lost changes.
  const from = index.position;
  const { epoch, revision } = await texts.position();
  const wanted: Position = { epoch: `${epoch} ${base.recipe}`, revision };
  if (from.epoch !== wanted.epoch || from.revision > revision) {
    const removed = [...index.versions().keys()];
    await index.advance(from, { documents: [], removed, to: { ...wanted, revision: 0 } }, signal);
    return false;
  }
  if (from.revision === revision) return true;
  const page = await texts.after(from.revision);
  const last = page.at(-1);
  if (last && index.isAt(from)) {
    const documents = page
      .filter(({ text }) => text !== "")
      .map(({ source, text }) => ({
        source,
        version: base.recipe,
        chunks: ingestedChunks(base, source, text),
      }));
    const removed = page.filter(({ text }) => text === "").map(({ source }) => source);
    await index.advance(from, { documents, removed, to: { ...wanted, revision: last.revision } }, signal);
  }
  // Reaching `revision` is not enough: a text that was replaced meanwhile has moved past it.
  const now = index.position;
  return now.epoch === wanted.epoch && now.revision >= (last?.latest ?? 0);
}

/** One round of bringing an index level with what the store holds. Says whether it got there. */
export async function catchUp(
  base: Base,
  index: PassageIndex,
  texts: IngestedTexts,
  signal: AbortSignal,
): Promise<boolean> {
  const until = performance.now() + ROUND_MILLISECONDS;
  while (!(await takePage(base, index, texts, signal))) if (performance.now() > until) return false;
  return true;
}
