import { hash } from "node:crypto";
import type { DatabaseSync } from "node:sqlite";
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { type Position, UNTOUCHED } from "../store/ingested.ts";
import { inTransaction } from "../store/sqlite.ts";
import type { Chunk } from "./chunks.ts";
import { type Prepare, preparing, untilWritten } from "./statements.ts";
import { VectorTable } from "./vector-table.ts";
import { type Cited, wordChangesOf } from "./word-changes.ts";
import { WordTable } from "./word-table.ts";

/** Chunk ids only grow, so one id says how far the embedding has come. */
const TABLES = `
  CREATE TABLE IF NOT EXISTS documents (source TEXT PRIMARY KEY, version TEXT NOT NULL, fault TEXT);
  CREATE TABLE IF NOT EXISTS chunks (
    id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT NOT NULL, hash TEXT NOT NULL, place TEXT NOT NULL, text TEXT NOT NULL
  );
  CREATE INDEX IF NOT EXISTS chunks_by_source ON chunks (source);
  CREATE INDEX IF NOT EXISTS chunks_by_hash ON chunks (hash);
  CREATE TABLE IF NOT EXISTS settings (only INTEGER PRIMARY KEY, digest TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS position (only INTEGER PRIMARY KEY, epoch TEXT NOT NULL, revision INTEGER NOT NULL)`;

export interface IndexedDocument {
  source: string;
  /** Differs whenever the chunks would. */
  version: string;
  chunks: Chunk[];
  /** Why it has no chunks. */
  fault?: string;
}

export interface Passage extends Chunk {
  source: string;
}

interface Replacement {
  documents: IndexedDocument[];
  removed: string[];
  to?: Position;
}

/** One SQLite file of documents' chunks, which can be made again at any time. A document is in it whole or not at all. */
export class PassageIndex {
  readonly words: WordTable;
  readonly vectors: VectorTable;
  readonly versions: () => ReadonlyMap<string, string>;
  readonly faults: () => string[];
  private readonly database: DatabaseSync;
  private readonly prepared: Prepare;
  private readonly inTurn = pLimit(1);

  /** `lock` is a database of its own, which is only ever locked. */
  constructor(database: DatabaseSync, lock: DatabaseSync) {
    this.database = database;
    this.prepared = preparing(database);
    database.exec(`PRAGMA synchronous = NORMAL; ${TABLES}`);
    this.words = new WordTable(database);
    this.vectors = new VectorTable(database, lock);
    this.versions = untilWritten(database, () => {
      const rows = this.prepared("SELECT source, version FROM documents").all();
      return new Map(rows.map(({ source, version }) => [source as string, version as string]));
    });
    this.faults = untilWritten(database, () => {
      const rows = this.prepared("SELECT fault FROM documents WHERE fault IS NOT NULL ORDER BY source").all();
      return rows.map(({ fault }) => fault as string);
    });
  }

  get size(): { documents: number; chunks: number } {
    return { documents: this.versions().size - this.faults().length, chunks: this.words.size.chunks };
  }

  /** Of an index that follows the store: how far it has come. */
  get position(): Position {
    return (this.prepared("SELECT epoch, revision FROM position").get() as Position | undefined) ?? UNTOUCHED;
  }

  private versionOf(source: string): string | undefined {
    return this.prepared("SELECT version FROM documents WHERE source = ?").get(source)?.version as
      | string
      | undefined;
  }

  /** Of those that it is kept for. The first to ask gives it theirs. */
  settings(offered: string): string {
    const known = this.prepared("SELECT digest FROM settings").get()?.digest as string | undefined;
    if (known !== undefined) return known;
    this.prepared("INSERT OR IGNORE INTO settings VALUES (1, ?)").run(offered);
    return this.settings(offered);
  }

  adopt(settings: string): void {
    this.prepared("UPDATE settings SET digest = ?").run(settings);
  }

  /** Puts the documents in place of any of the same source, and drops the `removed` sources. */
  write(documents: IndexedDocument[], removed: string[], signal?: AbortSignal): Promise<void> {
    return this.replace(() => {
      // Runs that start together all read the same files, which only the first need index.
      const fresh = documents.filter(
        ({ source, version }) => version === "" || this.versionOf(source) !== version,
      );
      return fresh.length + removed.length > 0 ? { documents: fresh, removed } : undefined;
    }, signal);
  }

  /** Like `write`, and moves the position. It does nothing if another run has moved that first. */
  advance(from: Position, replacement: Required<Replacement>, signal: AbortSignal): Promise<void> {
    return this.replace(() => (this.isAt(from) ? replacement : undefined), signal);
  }

  isAt({ epoch, revision }: Position): boolean {
    const { position } = this;
    return position.epoch === epoch && position.revision === revision;
  }

  /** Has the next update do all its work again. */
  expire(): void {
    inTransaction(this.database, () => {
      this.database.exec("UPDATE documents SET version = ''; UPDATE position SET epoch = 'expired'");
      this.vectors.clear();
    });
  }

  /** Nothing, if another process has just dropped it. */
  passage(id: number): Passage | undefined {
    return this.prepared("SELECT source, place, text FROM chunks WHERE id = ?").get(id) as
      | Passage
      | undefined;
  }

  async close(): Promise<void> {
    this.vectors.close();
    this.database.close();
  }

  /** Ids only grow, so the last one and the count change with any change of the chunks. */
  private get state(): { lastId: number; chunks: number; position: Position } {
    const last = this.prepared("SELECT seq FROM sqlite_sequence WHERE name = 'chunks'").get();
    return { lastId: Number(last?.seq ?? 0), chunks: this.words.size.chunks, position: this.position };
  }

  /** The long part comes before the transaction, and is done again if another process has written meanwhile. */
  private replace(wanted: () => Replacement | undefined, signal: AbortSignal | undefined): Promise<void> {
    const { prepared } = this;
    return this.inTurn(async () => {
      for (let isWritten = false; !isWritten; ) {
        const { state } = this;
        const replacement = wanted();
        if (!replacement) return;
        const { documents, removed, to } = replacement;
        const sources = new Set([...removed, ...documents.map(({ source }) => source)]);
        const dropped = [...sources].flatMap((source) =>
          prepared("SELECT id, source, hash, text FROM chunks WHERE source = ?").all(source),
        ) as unknown as (Cited & { hash: string })[];
        let id = state.lastId;
        const added = documents.flatMap(({ source, chunks }) =>
          chunks.map(({ place, text }) => ({ id: ++id, source, place, text })),
        );
        const words = await wordChangesOf(dropped, added, signal);
        inTransaction(this.database, () => {
          if (!isDeepStrictEqual(this.state, state)) return;
          this.store(sources, documents, added);
          this.words.change(words);
          this.vectors.follow(dropped.map((chunk) => chunk.hash));
          if (to) prepared("INSERT OR REPLACE INTO position VALUES (1, ?, ?)").run(to.epoch, to.revision);
          isWritten = true;
        });
      }
    });
  }

  private store(replaced: Set<string>, documents: IndexedDocument[], chunks: (Cited & Chunk)[]): void {
    const { prepared } = this;
    for (const source of replaced) {
      prepared("DELETE FROM documents WHERE source = ?").run(source);
      prepared("DELETE FROM chunks WHERE source = ?").run(source);
    }
    for (const { source, version, fault = null } of documents)
      prepared("INSERT INTO documents VALUES (?, ?, ?)").run(source, version, fault);
    const add = prepared("INSERT INTO chunks (id, source, hash, place, text) VALUES (?, ?, ?, ?, ?)");
    for (const { id, source, place, text } of chunks)
      add.run(id, source, hash("sha256", text, "base64"), place, text);
  }
}
