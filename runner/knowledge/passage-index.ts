import { hash } from "node:crypto";
import type { DatabaseSync } from "node:sqlite";
import { type Position, UNTOUCHED } from "../store/ingested.ts";
import { inTransaction } from "../store/sqlite.ts";
import type { Chunk } from "./chunks.ts";
import { type Prepare, preparing, untilWritten } from "./statements.ts";
import { VectorTable } from "./vector-table.ts";
import { type Cited, WordTable } from "./word-table.ts";

/** Chunk ids only grow, so one id says how far the embedding has come. */
const TABLES = `
  CREATE TABLE IF NOT EXISTS documents (source TEXT PRIMARY KEY, version TEXT NOT NULL, fault TEXT);
  CREATE TABLE IF NOT EXISTS chunks (
    id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT NOT NULL, hash TEXT NOT NULL, place TEXT NOT NULL, text TEXT NOT NULL
  );
  CREATE INDEX IF NOT EXISTS chunks_by_source ON chunks (source);
  CREATE INDEX IF NOT EXISTS chunks_by_hash ON chunks (hash);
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

/** One SQLite file of documents' chunks, which can be made again at any time. A document is in it whole or not at all. */
export class PassageIndex {
  readonly words: WordTable;
  readonly vectors: VectorTable;
  readonly versions: () => ReadonlyMap<string, string>;
  readonly faults: () => string[];
  private readonly database: DatabaseSync;
  private readonly prepared: Prepare;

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

  versionOf(source: string): string | undefined {
    return this.prepared("SELECT version FROM documents WHERE source = ?").get(source)?.version as
      | string
      | undefined;
  }

  /** Puts the documents in place of any of the same source, and drops the `removed` sources. */
  write(documents: IndexedDocument[], removed: string[]): void {
    if (documents.length + removed.length > 0)
      inTransaction(this.database, () => this.replace(documents, removed));
  }

  /** Like `write`, and moves the position. It does nothing if another run has moved that first. */
  advance(from: Position, to: Position, documents: IndexedDocument[], removed: string[]): void {
    inTransaction(this.database, () => {
      if (!this.isAt(from)) return;
      this.replace(documents, removed);
      this.prepared("INSERT OR REPLACE INTO position VALUES (1, ?, ?)").run(to.epoch, to.revision);
    });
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

  private replace(documents: IndexedDocument[], removed: string[]): void {
    const { prepared } = this;
    const dropped = [...removed, ...documents.map(({ source }) => source)].flatMap((source) => {
      prepared("DELETE FROM documents WHERE source = ?").run(source);
      const rows = prepared("DELETE FROM chunks WHERE source = ? RETURNING id, source, hash, text").all(
        source,
      );
      return rows as unknown as (Cited & { hash: string })[];
    });
    this.words.drop(dropped);
    const addChunk = prepared("INSERT INTO chunks (source, hash, place, text) VALUES (?, ?, ?, ?)");
    const added = documents.flatMap(({ source, version, chunks, fault = null }) => {
      prepared("INSERT INTO documents VALUES (?, ?, ?)").run(source, version, fault);
      return chunks.map(({ place, text }) => {
        const { lastInsertRowid } = addChunk.run(source, hash("sha256", text, "base64"), place, text);
        return { id: lastInsertRowid as number, source, text };
      });
    });
    this.words.add(added);
    this.vectors.follow(dropped.map((chunk) => chunk.hash));
  }
}
