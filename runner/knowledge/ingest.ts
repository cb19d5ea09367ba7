import { dataOf } from "../data/call.ts";
import { cleanText, MOST_CHARACTERS } from "../documents/to-text.ts";
import { Failure } from "../failure.ts";
import { IngestedTexts } from "../store/ingested.ts";
import type { Base } from "./base.ts";
import { ingestedChunks } from "./catch-up.ts";
import { bringUpToDate } from "./update.ts";

/** PostgreSQL indexes no key much longer. */
const MOST_SOURCE_BYTES = 2000;

function refuseUnfit(source: string, text: string): void {
  if (!/^.+$/.test(source) || source !== cleanText(source) || Buffer.byteLength(source) > MOST_SOURCE_BYTES)
    throw new Failure("invalid_input", '"source" must give a name, on one line and of at most 2,000 bytes.');
  if (text.length > MOST_CHARACTERS)
    throw new Failure("invalid_input", '"text" gives more than 10,000,000 characters. Ingest it in parts.');
}

/** Stores the text once, however often the run is resumed, and gives the number of its chunks. */
export async function ingestText(base: Base, source: string, given: string): Promise<number> {
  refuseUnfit(source, given);
  const text = given.trim() === "" ? "" : cleanText(given);
  const chunks = await base.caller.call({
    ...base.callLimits,
    request: { ingest: base.name, source, characters: given.length },
    idempotent: true,
    // The text itself, since its length depends on its line endings.
    details: () => ({ characters: undefined, text, chunking: base.chunking }),
    async send(channel) {
      // First, since a text that cannot be cut must not be stored.
      const { length } = ingestedChunks(base, source, text);
      await (await dataOf(channel)).change(channel.callId(), `knowledge ${base.key}`, async (queries) => {
        await new IngestedTexts(queries, base.key).put(source, text);
        return null;
      });
      return { response: { chunks: length } };
    },
    accept: (response) => response.chunks,
  });
  // Any search would index it. Embedding it now charges the run that brought it.
  if (base.embedder) await bringUpToDate(base, ["ingested"]);
  return chunks;
}
