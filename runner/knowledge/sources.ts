import { existsSync } from "node:fs";
import { join } from "node:path";
import { DEFAULT_INCLUDE, type KnowledgeSource } from "../../language/documents/knowledge.ts";
import { asList } from "../../language/json.ts";
import { remembered } from "../../language/remembered.ts";
import { MOST_DOCUMENT_BYTES, readDocument, refuseOversized } from "../documents/to-text.ts";
import { detailOf, Failure } from "../failure.ts";
import type { CallChannel } from "../steps/executor.ts";
import { openStorage } from "../storage/open.ts";
import { confined, type Storage, type StoredFile } from "../storage/storage.ts";
import type { Base } from "./base.ts";
import { chunksOf } from "./chunks.ts";
import type { IndexedDocument } from "./passage-index.ts";

export interface SourceFile {
  /** As results cite it: the path, after the connection's name if it has one. */
  source: string;
  version: string;
  file: StoredFile;
  storage: Storage;
}

/** As in .gitignore, a pattern without a slash fits at any depth, and a folder stands for all that is in it. */
function globsOf(written: string | string[] | undefined): string[] {
  return asList(written).flatMap((pattern) => {
    const glob = pattern.replace(/\/$/, "");
    const placed = glob.includes("/") ? glob.replace(/^\.?\//, "") : `**/${glob}`;
    return [placed, `${placed}/**/*`];
  });
}

/** From the JSON of `[include, exclude]`. Every search asks about the same paths again. */
const matcherOf = remembered(async (globs) => {
  const { default: picomatch } = await import("picomatch");
  const [include, ignore] = JSON.parse(globs) as [string[], string[]];
  const matches = picomatch(include, { nocase: true, ignore });
  return remembered((path) => matches(path));
});

async function filesOf(source: KnowledgeSource, base: Base, channel: CallChannel): Promise<SourceFile[]> {
  const { connection, include = DEFAULT_INCLUDE, exclude } = source;
  const path = confined(source.path);
  const address = base.caller.resources.storage(connection);
  if (address.service === "folder" && !existsSync(join(address.root, address.folder, path))) {
    const message = `The knowledge "${base.name}" has the source "${source.path}", which does not exist.`;
    throw new Failure(
      "resource_denied",
      `${message} Paths start at the project's folder, or the connection's.`,
    ).at(base.origin);
  }
  const storage = await channel.shared(`sources ${JSON.stringify(address)}`, () => openStorage(address));
  const isWanted = await matcherOf(JSON.stringify([globsOf(include), globsOf(exclude)]));
  const files: StoredFile[] = [];
  for await (const file of storage.list(path, channel.signal))
    if (isWanted(file.path.slice(path === "" ? 0 : path.length + 1))) files.push(file);
  const single = files.length === 0 && path !== "" && (await storage.stat(path, channel.signal));
  if (single) files.push(single);
  return files.map((file) => ({
    source: connection === undefined ? file.path : `${connection}:${file.path}`,
    version: `${base.recipe} ${file.version}`,
    file,
    storage,
  }));
}

/** Every file of the base's sources, each once. */
export async function listSources(base: Base, channel: CallChannel): Promise<Map<string, SourceFile>> {
  const lists = await Promise.all((base.spec.sources ?? []).map((source) => filesOf(source, base, channel)));
  return new Map(lists.flat().map((file) => [file.source, file]));
}

/** A file that is of no use gives a fault. Storage that cannot be reached fails the whole update. */
export async function readSource(
  { source, version, file, storage }: SourceFile,
  base: Base,
  signal: AbortSignal,
): Promise<IndexedDocument> {
  try {
    refuseOversized(source, file.size);
    const document = await readDocument(source, await storage.read(file.path, MOST_DOCUMENT_BYTES, signal));
    return { source, version, chunks: chunksOf(source, document, base.chunking) };
  } catch (error) {
    const { code, message } = detailOf(error);
    if (code !== "invalid_input" && code !== "resource_denied") throw error;
    // Permission may be given without the file changing, so that one is tried again each time.
    return { source, version: code === "invalid_input" ? version : "", chunks: [], fault: message };
  }
}
