import { randomUUID } from "node:crypto";
import type { Queries } from "./database.ts";

const PAGE_TEXTS = 500;
const PAGE_CHARACTERS = 4_000_000;

/** How far the changes to a base have come. Revisions compare only within an epoch, and a new store has another. */
export interface Position {
  epoch: string;
  revision: number;
}

export const UNTOUCHED: Position = { epoch: "", revision: 0 };

export interface IngestedText {
  source: string;
  /** Empty for one that was removed. Its row stays, so that every index hears of that. */
  text: string;
  revision: number;
  /** The base's revision when this was read. */
  latest: number;
}

/** What `Ingest` steps have put into one knowledge base. */
export class IngestedTexts {
  private readonly queries: Queries;
  private readonly base: string;

  constructor(queries: Queries, base: string) {
    this.queries = queries;
    this.base = base;
  }

  /**
   * Needs a transaction. The base's row stays locked until the commit, so revisions appear in their order, which the
   * numbers of a sequence do not. They keep up with the clock, so that a store put back from a backup reuses none.
   */
  async put(source: string, text: string): Promise<void> {
    const [position] = await this.queries.query<Position>(
      `INSERT INTO knowledge_bases (base, epoch, revision) VALUES (?, ?, ?) ON CONFLICT (base) DO UPDATE SET revision =
        CASE WHEN excluded.revision > knowledge_bases.revision THEN excluded.revision ELSE knowledge_bases.revision + 1 END
      RETURNING revision`,
      this.base,
      randomUUID(),
      Date.now(),
    );
    await this.queries.query(
      `INSERT INTO ingested (base, source, revision, size, text) VALUES (?, ?, ?, ?, ?) ON CONFLICT (base, source)
      DO UPDATE SET revision = excluded.revision, size = excluded.size, text = excluded.text`,
      this.base,
      source,
      (position as Position).revision,
      text.length,
      text,
    );
  }

  async position(): Promise<Position> {
    const sql = "SELECT epoch, revision FROM knowledge_bases WHERE base = ?";
    return (await this.queries.query<Position>(sql, this.base))[0] ?? UNTOUCHED;
  }

  /** The next page of changes, the oldest first. */
  async after(revision: number): Promise<IngestedText[]> {
    const { queries, base } = this;
    const page = "FROM ingested WHERE base = ? AND revision > ? ORDER BY revision LIMIT ?";
    const sizes = await queries.query<{ size: number }>(`SELECT size ${page}`, base, revision, PAGE_TEXTS);
    let characters = 0;
    const length = sizes.findIndex(({ size }) => (characters += size) > PAGE_CHARACTERS) + 1 || PAGE_TEXTS;
    return queries.query(
      `SELECT source, text, revision, (SELECT revision FROM knowledge_bases WHERE base = ?) AS latest ${page}`,
      base,
      base,
      revision,
      length,
    );
  }
}
