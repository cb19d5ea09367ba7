import { hash } from "node:crypto";
import type { DatabaseSync } from "node:sqlite";
import { inTransaction } from "../store/sqlite.ts";
import type { Chunk } from "./chunks.ts";

import { VectorTable } from "./vector-table.ts";
import { matchOf, WORDS_TABLE, wordsOf } from "./words.ts";
import { untilWritten } from "./until-written.ts";

/** Chunk ids only grow, so one id says how far the embedding has come. */
const TABLES = `
  CREATE TABLE IF NOT EXISTS documents (source TEXT PRIMARY KEY, version TEXT NOT NULL, fault TEXT, text TEXT);
  CREATE TABLE IF NOT EXISTS chunks (
    id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT NOT NULL, hash TEXT NOT NULL, place TEXT NOT NULL, text TEXT NOT NULL
  );
  CREATE INDEX IF NOT EXISTS chunks_by_source ON chunks (source);
  CREATE INDEX IF NOT EXISTS chunks_by_hash ON chunks (hash);
  ${WORDS_TABLE}`;

export interface IndexedDocument {
  source: string;
  /** Differs whenever the chunks would. */
  version: string;
  chunks: Chunk[];
  /** Why it has no chunks. */
  fault?: string;
  /** Kept for a document that no file holds, so that it can be cut again. */
  text?: string;
}

export interface Passage extends Chunk {
  id: number;
  source: string;
}

/** One SQLite file of documents' chunks. A document is in it whole or not at all. */
export class PassageIndex {
  readonly vectors: VectorTable;
  private readonly database: DatabaseSync;
  private readonly chunkCount: () => number;
  readonly versions: () => ReadonlyMap<string, string>;

  /** `lock` is a database of its own, which is only ever locked. */
  constructor(database: DatabaseSync, lock: DatabaseSync) {
    this.database = database;
    database.exec(`PRAGMA synchronous = NORMAL; ${TABLES}`);
    this.vectors = new VectorTable(database, lock);
    this.chunkCount = untilWritten(database, () => this.size.chunks);
    this.versions = untilWritten(database, () => {
      const rows = this.all<{ source: string; version: string }>("SELECT source, version FROM documents");
      return new Map(rows.map(({ source, version }) => [source, version]));
    });
  }

  faults(): string[] {
    const sql = "SELECT fault FROM documents WHERE fault IS NOT NULL ORDER BY source";
    return this.all<{ fault: string }>(sql).map(({ fault }) => fault);
  }

  textsOtherThan(version: string): { source: string; text: string }[] {
    return this.all("SELECT source, text FROM documents WHERE version <> ?", version);
  }

  has(source: string): boolean {
    return this.all("SELECT 1 FROM documents WHERE source = ?", source).length > 0;
  }

  get size(): { documents: number; chunks: number } {
    const sql = `SELECT (SELECT count(*) FROM documents WHERE fault IS NULL) AS documents, (SELECT count(*) FROM chunks) AS chunks`;
    return this.database.prepare(sql).get() as { documents: number; chunks: number };
  }

  /** Puts the documents in place of any of the same source, and drops the `removed` sources. */
  write(documents: IndexedDocument[], removed: string[] = []): void {
    if (documents.length + removed.length === 0) return;
    const { database } = this;
    const drops = [
      "DELETE FROM words WHERE rowid IN (SELECT id FROM chunks WHERE source = ?)",
      "DELETE FROM chunks WHERE source = ?",
      "DELETE FROM documents WHERE source = ?",
    ].map((sql) => database.prepare(sql));
    const addDocument = database.prepare("INSERT INTO documents VALUES (?, ?, ?, ?)");
    const addChunk = database.prepare("INSERT INTO chunks (source, hash, place, text) VALUES (?, ?, ?, ?)");
    const addWords = database.prepare("INSERT INTO words (rowid, terms) VALUES (?, ?)");
    inTransaction(database, () => {
      for (const source of [...removed, ...documents.map((document) => document.source)])
        for (const drop of drops) drop.run(source);
      for (const { source, version, chunks, fault = null, text: whole = null } of documents) {
        addDocument.run(source, version, fault, whole);
        for (const { place, text } of chunks) {
          const { lastInsertRowid } = addChunk.run(source, hash("sha256", text, "base64"), place, text);
          addWords.run(lastInsertRowid, wordsOf({ source, text }));
        }
      }
    });
  }

  /** Has the next update do all its work again. */
  expire(): void {
    inTransaction(this.database, () => {
      this.database.exec("UPDATE documents SET version = ''");
      this.vectors.clear();
    });
  }

  /** The chunks that have any of the query's words, the best first. */
  matching(query: string, limit: number): Passage[] {
    return this.passages(matchOf(this.database, query, limit, this.chunkCount()));
  }

  /** Leaves out any that another process has just dropped. */
  passages(ids: number[]): Passage[] {
    const read = this.database.prepare("SELECT id, source, place, text FROM chunks WHERE id = ?");
    return ids.flatMap((id) => (read.get(id) as Passage | undefined) ?? []);
  }

  async close(): Promise<void> {
    this.vectors.close();
    this.database.close();
  }

  private all<Row>(sql: string, ...parameters: string[]): Row[] {
    return this.database.prepare(sql).all(...parameters) as Row[];
  }
}
