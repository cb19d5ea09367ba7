import type { Question, Verdict } from "../../protocol/events.ts";
import type { Control, ControlRequest } from "../engine/controls.ts";
import type { Database } from "./database.ts";
import { UNFINISHED } from "./lease.ts";

/** What a decision is checked against. The question's words are in the journal. */
export type Terms = Omit<Question, "message">;

export interface StoredApproval {
  id: string;
  runId: string;
  question: Terms;
  /** Absent while it is open. */
  verdict?: Verdict | "withdrawn";
}

const EXPIRED: Verdict = { decision: "rejected", by: "timeout", comment: "Nobody answered in time." };

/** What any process may leave for the one that holds a run: a decision, a control or a cancel. */
export class RunRequests {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  /** A run's approvals. One whose time is up is rejected here, by whichever process looks first. */
  async approvals(runId: string): Promise<StoredApproval[]> {
    const rows = await this.database.query<{
      id: string;
      question: string;
      expires_at: number | null;
      verdict: string | null;
    }>("SELECT id, question, expires_at, verdict FROM approvals WHERE run_id = ?", runId);
    const late = rows.filter(
      ({ verdict, expires_at }) => verdict === null && expires_at !== null && expires_at <= Date.now(),
    );
    for (const { id } of late) await this.decide(id, EXPIRED);
    if (late.length > 0) return this.approvals(runId);
    return rows.map(({ id, question, verdict }) => ({
      id,
      runId,
      question: JSON.parse(question) as Terms,
      verdict: verdict === null ? undefined : (JSON.parse(verdict) as Verdict),
    }));
  }

  /** Only the first decision counts, whichever process makes it. Says whether this was the one. */
  decide(approvalId: string, verdict: Verdict): Promise<boolean> {
    const sql = "UPDATE approvals SET verdict = ? WHERE id = ? AND verdict IS NULL RETURNING id";
    return this.database.transaction(async (queries) => {
      // If this process ends before it continues the run, the service finds the run by this.
      // The run's row comes first, as it does for the run's holder, so that the two cannot deadlock.
      await queries.query(
        "UPDATE runs SET has_news = 1 WHERE id = (SELECT run_id FROM approvals WHERE id = ? AND verdict IS NULL)",
        approvalId,
      );
      return (await queries.query(sql, JSON.stringify(verdict), approvalId)).length > 0;
    }, true);
  }

  async control(runId: string, control: Control): Promise<void> {
    await this.database.query(
      "INSERT INTO controls (run_id, body) VALUES (?, ?)",
      runId,
      JSON.stringify({ ...control, at: Date.now() }),
    );
  }

  /** So that an agent which has not yet heard of a pause never does. */
  async withdrawPauses(runId: string): Promise<void> {
    for (const { action, request } of await this.controls(runId))
      if (action === "pause") await this.database.query("DELETE FROM controls WHERE number = ?", request);
  }

  async controls(runId: string): Promise<ControlRequest[]> {
    const rows = await this.database.query<{ number: number; body: string }>(
      "SELECT number, body FROM controls WHERE run_id = ? ORDER BY number",
      runId,
    );
    return rows.map(({ number, body }) => ({
      ...(JSON.parse(body) as Control & { at: number }),
      request: number,
    }));
  }

  async cancel(runId: string): Promise<void> {
    await this.database.query(
      `UPDATE runs SET cancel_requested = 1, has_news = 1 WHERE id = ? AND ${UNFINISHED}`,
      runId,
    );
  }
}
