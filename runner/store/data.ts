import type { Json } from "../../language/json.ts";
import type { Database, Queries } from "./database.ts";
import { SharedEmbeddings } from "./embeddings.ts";
import { IngestedTexts } from "./ingested.ts";

export type DataWork = (queries: Queries) => Promise<Json>;

/** The project's KV values, records and knowledge, as one run reaches them. */
export class RunData {
  private readonly database: Database;
  private readonly runId: string | undefined;

  /** A run that is not stored has no id here, and is never resumed. */
  constructor(database: Database, runId?: string) {
    this.database = database;
    this.runId = runId;
  }

  get isShared(): boolean {
    return this.database.isShared;
  }

  ingested(base: string): IngestedTexts {
    return new IngestedTexts(this.database, base);
  }

  embeddings(space: string): SharedEmbeddings {
    return new SharedEmbeddings(this.database, space);
  }

  read(work: DataWork): Promise<Json> {
    return work(this.database);
  }

  /**
   * A change and the note that it was made are one transaction, so a resumed run gets the first result again.
   * Changes to one subject, such as a table, take turns.
   */
  change(callId: string, subject: string, work: DataWork): Promise<Json> {
    const { runId } = this;
    return this.database.transaction(async (queries) => {
      await queries.lock(subject);
      if (runId === undefined) return work(queries);
      const [made] = await queries.query<{ result: string }>(
        "SELECT result FROM changes WHERE run_id = ? AND call_id = ?",
        runId,
        callId,
      );
      if (made) return JSON.parse(made.result) as Json;
      const result = await work(queries);
      await queries.query(
        "INSERT INTO changes (run_id, call_id, result) VALUES (?, ?, ?)",
        runId,
        callId,
        JSON.stringify(result),
      );
      return result;
    });
  }
}
