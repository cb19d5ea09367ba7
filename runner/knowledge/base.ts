import { hash } from "node:crypto";
import { type Chunking, chunkingOf, type KnowledgeSpec } from "../../language/documents/knowledge.ts";
import type { Origin } from "../../language/project/snapshot.ts";
import type { Retry } from "../../language/steps/definition.ts";
import { Failure } from "../failure.ts";
import type { Endpoint } from "../models/endpoint.ts";
import type { Resources } from "../secrets/resources.ts";
import type { Call, CallChannel, StepContext } from "../steps/executor.ts";
import type { SharedEmbeddings } from "../store/embeddings.ts";
import { memorySqlite, STORE_FOLDER } from "../store/sqlite.ts";
import { PassageIndex } from "./passage-index.ts";
import { type Borrowed, borrowIndex, indexesStarting } from "./open-indexes.ts";
import { cacheRoot } from "../data/cache-root.ts";

export const DEFAULT_TIMEOUT_SECONDS = 300;
/** Raise it when tables, chunks or terms come out differently, and every index is made anew. */
const INDEX_FORMAT = 3;

/** Each has an index of its own: one follows the files, and the other the store. */
export const SHELVES = ["sources", "ingested"] as const;
export type Shelf = (typeof SHELVES)[number];

/** What the work on a base needs of a step, or of the command line. */
export type Caller = Pick<StepContext, "call" | "resources" | "isTest">;

export interface CallSettings {
  timeout?: number;
  retry?: Retry;
}

export interface Embedder {
  endpoint: Endpoint;
  /** Vectors compare only where this is the same. */
  identity: string;
  queryPrefix: string;
  documentPrefix: string;
}

function digestOf(...parts: unknown[]): string {
  return hash("sha256", JSON.stringify(parts)).slice(0, 24);
}

function embedderOf({ embedding }: KnowledgeSpec, resources: Resources): Embedder | undefined {
  if (!embedding) return undefined;
  const { query_prefix: queryPrefix = "", document_prefix: documentPrefix = "" } = embedding;
  const endpoint = resources.model(embedding.model);
  const identity = digestOf(endpoint.baseUrl, endpoint.model, documentPrefix);
  return { endpoint, identity, queryPrefix, documentPrefix };
}

/** A `Knowledge` document as one step uses it. */
export class Base {
  readonly name: string;
  /** What the store knows it by. Two files may each have a base of one name. */
  readonly key: string;
  readonly spec: KnowledgeSpec;
  readonly origin: Origin | undefined;
  readonly chunking: Chunking;
  /** Part of each document's version, so that other chunking finds them all changed. */
  readonly recipe: string;
  readonly embedder: Embedder | undefined;
  readonly caller: Caller;
  /** The journal of a resumed run may say that it was indexed, by a process on another machine. */
  isIndexedHere = false;
  private readonly settings: CallSettings;

  constructor(name: string, caller: Caller, settings: CallSettings = {}) {
    const { spec, origin } = caller.resources.knowledge(name);
    this.name = name;
    this.key = digestOf(origin?.file, name);
    this.spec = spec;
    this.origin = origin;
    this.chunking = chunkingOf(spec.chunking);
    this.recipe = `${this.chunking.size}/${this.chunking.overlap}`;
    this.embedder = embedderOf(spec, caller.resources);
    this.caller = caller;
    this.settings = settings;
  }

  get isMock(): boolean {
    return this.embedder?.endpoint.spec.provider === "mock";
  }

  /** What each of its calls has. */
  get callLimits(): Pick<Call<null, null>, "timeoutSeconds" | "retry"> {
    const { timeout = this.embedder?.endpoint.spec.timeout ?? DEFAULT_TIMEOUT_SECONDS, retry } =
      this.settings;
    return { timeoutSeconds: timeout, retry };
  }

  /** Nothing where the store is one machine's, whose index has every vector already. */
  sharedEmbeddings({ data }: CallChannel): SharedEmbeddings | undefined {
    return this.embedder && data?.isShared
      ? data.embeddings(digestOf(this.key, this.embedder.identity))
      : undefined;
  }

  /** What a test case ingests lasts as long as the case. A worker may not write to the project. */
  async open(shelf: Shelf, channel: CallChannel): Promise<PassageIndex> {
    const { resources, isTest } = this.caller;
    const settings = this.settingsOf(shelf);
    const usual = this.fileOf(shelf, channel);
    const borrowed = await channel.shared(`${usual} ${settings}`, async (): Promise<Borrowed> => {
      if (isTest && shelf === "ingested") {
        const index = new PassageIndex(memorySqlite(), memorySqlite());
        return { index, close: () => index.close() };
      }
      const first = await this.borrow(usual, channel);
      if (first.index.settings(settings) === settings) return first;
      // Versions are in service side by side, and would each undo the other's work. A draft moves on, and keeps its vectors.
      if (resources.isPublished || channel.data?.isShared) {
        await first.close();
        return this.borrow(`${usual}-${settings}`, channel);
      }
      first.index.adopt(settings);
      return first;
    });
    return borrowed.index;
  }

  /** Has the next update of each of its indexes, those of other versions too, do all its work again. */
  async expire(channel: CallChannel): Promise<void> {
    await this.sharedEmbeddings(channel)?.clear();
    const root = cacheRoot(this.caller.resources.projectRoot, channel);
    for (const file of SHELVES.flatMap((shelf) => indexesStarting(root, this.fileOf(shelf, channel)))) {
      const borrowed = await this.borrow(file, channel);
      borrowed.index.expire();
      await borrowed.close();
    }
  }

  /** All that decides what an index holds. */
  private settingsOf(shelf: Shelf): string {
    const sources = (shelf === "sources" && this.spec.sources) || [];
    const places = sources.map(({ connection }) => this.caller.resources.connectionAsWritten(connection));
    return digestOf(sources, places, this.recipe, this.embedder?.identity);
  }

  private fileOf(shelf: Shelf, { data }: CallChannel): string {
    const label = this.name.replaceAll(/[^\w-]/g, "_").slice(0, 40);
    const project = data?.isShared && this.caller.resources.projectRoot;
    return `knowledge/${label}-${digestOf(INDEX_FORMAT, this.key, project)}.${shelf}`;
  }

  private async borrow(file: string, channel: CallChannel): Promise<Borrowed> {
    try {
      return await borrowIndex(cacheRoot(this.caller.resources.projectRoot, channel), file);
    } catch (error) {
      const advice = channel.data?.isShared
        ? "A worker needs a temporary folder that it may write to, which TMPDIR names."
        : "Make it writable or, if it is damaged, delete it.";
      const cause = `The index ${STORE_FOLDER}/${file}.db cannot be opened: ${(error as Error).message}.`;
      throw new Failure("resource_unavailable", `${cause} ${advice}`);
    }
  }
}
