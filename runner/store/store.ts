import { hash } from "node:crypto";
import type { Json } from "../../language/json.ts";
import type { Snapshot } from "../../language/project/snapshot.ts";
import type { RunEvent } from "../../protocol/events.ts";
import type { RunSummary } from "../../protocol/results.ts";
import type { RunStatus } from "../../protocol/run-state.ts";
import type { Verdict } from "../steps/executor.ts";
import type { Database, Queries } from "./database.ts";
import { isHeld, LEASE_MILLISECONDS, type Lease, LeaseLost, THIS_PROCESS } from "./lease.ts";
import { migrate } from "./migrations.ts";

const UNFINISHED = "status IN ('running', 'waiting')";

interface RunRow {
  id: string;
  workflow: string;
  file: string;
  status: RunStatus;
  started_at: number;
  mock: number;
  cancel_requested: number;
  fence: number;
  owner: string | null;
  lease_until: number;
}

/** All of it is written, or none. */
export interface Batch {
  /** A JSON list of events. */
  events: string;
  /** The same with the credentials hidden, if they held any. The trace then stays safe after a key is changed. */
  maskedEvents?: string;
  asked: { id: string; key: string }[];
  /** The steps that are over, and whose questions can no longer be answered. */
  withdrawn: string[];
  status: RunStatus;
  mock: boolean;
  turn?: { conversation: string; input: string; output: string };
  durable: boolean;
}

export interface Requests {
  cancel: boolean;
  decisions: (Verdict & { id: string })[];
}

export type Decided = { runId: string; earlier?: Verdict; isOpen: boolean };

/** Runs, their journals and approvals, shared by every process that works on a project. */
export class Store {
  private readonly database: Database;

  private constructor(database: Database) {
    this.database = database;
  }

  static async open(database: Database): Promise<Store> {
    await migrate(database);
    return new Store(database);
  }

  close(): Promise<void> {
    return this.database.close();
  }

  /** Stores a run with its first batch, and drops the finished runs past the newest `keep`. */
  create(runId: string, snapshot: Snapshot, first: Batch, keep: number): Promise<Lease> {
    const body = JSON.stringify(snapshot);
    const digest = hash("sha256", body);
    return this.database.transaction(async (queries) => {
      await queries.query(
        "INSERT INTO snapshots (hash, body) VALUES (?, ?) ON CONFLICT DO NOTHING",
        digest,
        body,
      );
      const [row] = await queries.query<{ number: number }>(
        "INSERT INTO runs (id, workflow, file, snapshot, status, started_at, fence, lease_until) VALUES (?, ?, ?, ?, 'running', ?, 1, 0) RETURNING number",
        runId,
        snapshot.name,
        snapshot.file,
        digest,
        Date.now(),
      );
      const lease = { runId, fence: 1 };
      await this.write(queries, lease, first);
      const dropped = await queries.query<{ snapshot: string }>(
        `DELETE FROM runs WHERE number <= ? AND NOT ${UNFINISHED} RETURNING snapshot`,
        (row?.number ?? 0) - keep,
      );
      for (const unused of new Set(dropped.map((run) => run.snapshot))) {
        await queries.query(
          "DELETE FROM snapshots WHERE hash = ? AND NOT EXISTS (SELECT 1 FROM runs WHERE snapshot = ?)",
          unused,
          unused,
        );
      }
      return lease;
    }, first.durable);
  }

  /** The lease is given up with the batch that leaves the run waiting or finished. */
  append(lease: Lease, batch: Batch): Promise<void> {
    return this.database.transaction((queries) => this.write(queries, lease, batch), batch.durable);
  }

  private async write(queries: Queries, { runId, fence }: Lease, batch: Batch): Promise<void> {
    const updated = await queries.query(
      "UPDATE runs SET status = ?, mock = ?, owner = ?, lease_until = ? WHERE id = ? AND fence = ? RETURNING id",
      batch.status,
      Number(batch.mock),
      batch.status === "running" ? THIS_PROCESS : null,
      Date.now() + LEASE_MILLISECONDS,
      runId,
      fence,
    );
    if (updated.length === 0) throw new LeaseLost(runId);
    await queries.query(
      "INSERT INTO journal (run_id, events, masked_events) VALUES (?, ?, ?)",
      runId,
      batch.events,
      batch.maskedEvents ?? null,
    );
    for (const { id, key } of batch.asked)
      await queries.query("INSERT INTO approvals (id, run_id, key) VALUES (?, ?, ?)", id, runId, key);
    for (const key of batch.withdrawn) {
      await queries.query(
        "UPDATE approvals SET decision = 'withdrawn' WHERE run_id = ? AND key = ? AND decision IS NULL",
        runId,
        key,
      );
    }
    if (batch.turn) {
      const { conversation, input, output } = batch.turn;
      await queries.query(
        "INSERT INTO turns (conversation, input, output) VALUES (?, ?, ?)",
        conversation,
        input,
        output,
      );
    }
  }

  claim(runId: string): Promise<Lease | "unknown" | "finished" | "held"> {
    return this.database.transaction(async (queries) => {
      const [run] = await queries.query<RunRow>("SELECT * FROM runs WHERE id = ?", runId);
      if (!run) return "unknown";
      if (run.status !== "running" && run.status !== "waiting") return "finished";
      if (isHeld(run)) return "held";
      const fence = run.fence + 1;
      await queries.query(
        "UPDATE runs SET fence = ?, owner = ?, lease_until = ? WHERE id = ?",
        fence,
        THIS_PROCESS,
        Date.now() + LEASE_MILLISECONDS,
        runId,
      );
      return { runId, fence };
    });
  }

  async release({ runId, fence }: Lease): Promise<void> {
    await this.database.query(
      "UPDATE runs SET owner = NULL WHERE id = ? AND fence = ? AND owner IS NOT NULL",
      runId,
      fence,
    );
  }

  /** Keeps the lease alive, and tells its holder what others have asked of the run. */
  async renew({ runId, fence }: Lease): Promise<Requests> {
    const [run] = await this.database.query<RunRow>(
      "SELECT * FROM runs WHERE id = ? AND fence = ?",
      runId,
      fence,
    );
    if (!run) throw new LeaseLost(runId);
    if (run.lease_until - Date.now() < (LEASE_MILLISECONDS * 2) / 3) {
      await this.database.query(
        "UPDATE runs SET lease_until = ? WHERE id = ? AND fence = ?",
        Date.now() + LEASE_MILLISECONDS,
        runId,
        fence,
      );
    }
    const decisions = await this.database.query<Verdict & { id: string }>(
      `SELECT id, decision, decided_by AS "by", comment FROM approvals WHERE run_id = ? AND decision IN ('approved', 'rejected')`,
      runId,
    );
    return { cancel: run.cancel_requested === 1, decisions };
  }

  async requestCancel(runId: string): Promise<void> {
    await this.database.query(`UPDATE runs SET cancel_requested = 1 WHERE id = ? AND ${UNFINISHED}`, runId);
  }

  /** Only the first decision on an open approval counts, whichever process makes it. */
  decide(approvalId: string, { decision, by, comment }: Verdict): Promise<Decided | undefined> {
    return this.database.transaction(async (queries) => {
      const [row] = await queries.query<
        Omit<Verdict, "decision"> & { run_id: string; decision: Verdict["decision"] | "withdrawn" | null }
      >('SELECT run_id, decision, decided_by AS "by", comment FROM approvals WHERE id = ?', approvalId);
      if (!row) return undefined;
      const runId = row.run_id;
      if (row.decision === "withdrawn") return { runId, isOpen: false };
      if (row.decision !== null)
        return {
          runId,
          isOpen: false,
          earlier: { decision: row.decision, by: row.by, comment: row.comment },
        };
      await queries.query(
        "UPDATE approvals SET decision = ?, decided_by = ?, comment = ? WHERE id = ?",
        decision,
        by,
        comment,
        approvalId,
      );
      return { runId, isOpen: true };
    }, true);
  }

  async runOf(id: string): Promise<string | undefined> {
    const [row] = await this.database.query<{ id: string }>(
      "SELECT id FROM runs WHERE id = ? UNION SELECT run_id FROM approvals WHERE id = ?",
      id,
      id,
    );
    return row?.id;
  }

  async snapshot(runId: string): Promise<Snapshot> {
    const [row] = await this.database.query<{ body: string }>(
      "SELECT body FROM snapshots JOIN runs ON runs.snapshot = hash WHERE runs.id = ?",
      runId,
    );
    return JSON.parse(row?.body ?? "null") as Snapshot;
  }

  /** Empty for an unknown run. Only resuming needs the `exact` values; the others have no credentials in them. */
  async events(runId: string, values: "exact" | "safe"): Promise<RunEvent[]> {
    const column = values === "exact" ? "events" : "COALESCE(masked_events, events)";
    const rows = await this.database.query<{ batch: string }>(
      `SELECT ${column} AS batch FROM journal WHERE run_id = ? ORDER BY number`,
      runId,
    );
    return rows.flatMap(({ batch }) => JSON.parse(batch) as RunEvent[]);
  }

  /** Newest first: the latest `limit`, and every run that has not finished. */
  async list(limit: number): Promise<RunSummary[]> {
    const rows = await this.database.query<RunRow>(
      `SELECT * FROM (SELECT * FROM runs ORDER BY number DESC LIMIT ?) AS latest UNION SELECT * FROM runs WHERE ${UNFINISHED} ORDER BY number DESC`,
      limit,
    );
    return rows.map((run) => ({
      run_id: run.id,
      status: run.status === "running" && !isHeld(run) ? "interrupted" : run.status,
      workflow: run.workflow,
      file: run.file,
      started_at: new Date(run.started_at).toISOString(),
      mock: run.mock === 1,
    }));
  }

  async history(conversation: string): Promise<Json[]> {
    const turns = await this.database.query<{ input: string; output: string }>(
      "SELECT input, output FROM turns WHERE conversation = ? ORDER BY number",
      conversation,
    );
    return turns.flatMap(({ input, output }) => [
      { role: "user", content: input },
      { role: "assistant", content: output },
    ]);
  }
}
