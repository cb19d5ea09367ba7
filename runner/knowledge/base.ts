import { hash } from "node:crypto";
import { type Chunking, chunkingOf, type KnowledgeSpec } from "../../language/documents/knowledge.ts";
import type { Origin } from "../../language/project/snapshot.ts";
import type { Retry } from "../../language/steps/definition.ts";
import { Failure } from "../failure.ts";
import type { Endpoint } from "../models/endpoint.ts";
import type { Resources } from "../secrets/resources.ts";
import type { Call, CallChannel, StepContext } from "../steps/executor.ts";
import { memorySqlite, STORE_FOLDER } from "../store/sqlite.ts";
import { PassageIndex } from "./passage-index.ts";
import { type Borrowed, borrowIndex } from "./open-indexes.ts";

export const DEFAULT_TIMEOUT_SECONDS = 300;
/** Raise it when chunks or terms come out differently, and every document is indexed again. */
const INDEX_FORMAT = 1;

/** What the sources hold can be indexed again at any time. What was ingested is nowhere else, so it is kept apart. */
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

function embedderOf({ embedding }: KnowledgeSpec, resources: Resources): Embedder | undefined {
  if (!embedding) return undefined;
  const { query_prefix: queryPrefix = "", document_prefix: documentPrefix = "" } = embedding;
  const endpoint = resources.model(embedding.model);
  const identity = hash("sha256", JSON.stringify([endpoint.baseUrl, endpoint.model, documentPrefix]));
  return { endpoint, identity, queryPrefix, documentPrefix };
}

/** A `Knowledge` document as one step uses it. */
export class Base {
  readonly name: string;
  readonly spec: KnowledgeSpec;
  readonly origin: Origin | undefined;
  readonly chunking: Chunking;
  /** Part of each document's version, so that other chunking finds them all changed. */
  readonly recipe: string;
  readonly embedder: Embedder | undefined;
  readonly caller: Caller;
  private readonly settings: CallSettings;

  constructor(name: string, caller: Caller, settings: CallSettings = {}) {
    const { spec, origin } = caller.resources.knowledge(name);
    this.name = name;
    this.spec = spec;
    this.origin = origin;
    this.chunking = chunkingOf(spec.chunking);
    this.recipe = [INDEX_FORMAT, this.chunking.size, this.chunking.overlap].join("/");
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

  /** Two files may each have a base of one name. What a test case ingests lasts as long as the case. */
  async open(shelf: Shelf, channel: CallChannel): Promise<PassageIndex> {
    const { resources, isTest } = this.caller;
    const label = this.name.replaceAll(/[^\w-]/g, "_").slice(0, 40);
    const file = `knowledge/${label}-${hash("sha256", `${this.origin?.file} ${this.name}`).slice(0, 12)}.${shelf}`;
    const borrowed = await channel.shared(file, async (): Promise<Borrowed> => {
      if (isTest && shelf === "ingested") {
        const index = new PassageIndex(memorySqlite(), memorySqlite());
        return { index, close: () => index.close() };
      }
      try {
        return await borrowIndex(resources.projectRoot, file);
      } catch (error) {
        const cause = `The index ${STORE_FOLDER}/${file}.db cannot be opened: ${(error as Error).message}.`;
        throw new Failure(
          "resource_unavailable",
          `${cause} Make it writable or, if it is damaged, move it away.`,
        );
      }
    });
    return borrowed.index;
  }
}
