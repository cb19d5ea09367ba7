import { hash } from "node:crypto";
import type { Snapshot } from "../../language/project/snapshot.ts";
import type { Question, RunEvent, Turn, Verdict } from "../../protocol/events.ts";
import type { RunSummary } from "../../protocol/results.ts";
import type { RunStatus } from "../../protocol/run-state.ts";
import type { Control } from "../engine/controls.ts";
import type { Requests } from "../engine/execution.ts";
import { RunData } from "./data.ts";
import { hiddenIn } from "../secrets/hidden.ts";
import type { Database, Queries } from "./database.ts";
import { isHeld, LEASE_MILLISECONDS, type Lease, LeaseLost, THIS_PROCESS } from "./lease.ts";
import { migrate } from "./migrations.ts";
import { RolloutTable } from "./rollouts.ts";
import { ServedRuns } from "./served.ts";
import { TrafficTable } from "./traffic.ts";
import type { Attachment } from "../attachments/attachment.ts";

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

function statusOf(run: RunRow): RunStatus {
  return run.status === "running" && !isHeld(run) ? "interrupted" : run.status;
}

/** All of it is written, or none. */
export interface Batch {
  /** A JSON list of events. */
  events: string;
  /** The same with the credentials hidden, if they held any. The trace then stays safe after a key is changed. */
  maskedEvents?: string;
  asked: { id: string; key: string; question: Terms }[];
  /** The steps that are over, and whose questions can no longer be answered. */
  withdrawn: string[];
  status: RunStatus;
  mock: boolean;
  /** For a run of the service. */
  served?: { user: string; session: string; version?: number };
  turns: { conversation: string; turn: Turn }[];
  durable: boolean;
}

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

  get served(): ServedRuns {
    return new ServedRuns(this.database);
  }

  get traffic(): TrafficTable {
    return new TrafficTable(this.database);
  }

  get rollouts(): RolloutTable {
    return new RolloutTable(this.database);
  }

  dataFor(runId: string | undefined): RunData {
    return new RunData(this.database, runId);
  }

  /** Stores a run with its first batch, and drops the finished runs past the newest `keep`. */
  create(
    runId: string,
    snapshot: Snapshot,
    first: Batch,
    keep: number,
    attachments: Attachment[] = [],
  ): Promise<Lease> {
    const body = JSON.stringify(snapshot);
    const digest = hash("sha256", body);
    return this.database.transaction(async (queries) => {
      await queries.query(
        "INSERT INTO snapshots (hash, body) VALUES (?, ?) ON CONFLICT DO NOTHING",
        digest,
        body,
      );
      const [row] = await queries.query<{ number: number }>(
        "INSERT INTO runs (id, workflow, file, snapshot, status, started_at, fence, lease_until, caller, session, version) VALUES (?, ?, ?, ?, 'running', ?, 1, 0, ?, ?, ?) RETURNING number",
        runId,
        snapshot.name,
        snapshot.file,
        digest,
        Date.now(),
        first.served?.user ?? null,
        first.served?.session ?? null,
        first.served?.version ?? null,
      );
      for (const { name, bytes } of attachments) {
        const sql = "INSERT INTO attachments (run_id, name, base64) VALUES (?, ?, ?)";
        await queries.query(sql, runId, name, bytes.toString("base64"));
      }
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
    for (const { id, key, question } of batch.asked) {
      const sql = "INSERT INTO approvals (id, run_id, key, question, expires_at) VALUES (?, ?, ?, ?, ?)";
      await queries.query(sql, id, runId, key, JSON.stringify(question), question.expires_at ?? null);
    }
    for (const key of batch.withdrawn) {
      await queries.query(
        `UPDATE approvals SET verdict = '"withdrawn"' WHERE run_id = ? AND key = ? AND verdict IS NULL`,
        runId,
        key,
      );
    }
    for (const { conversation, turn } of batch.turns) {
      await queries.query(
        "INSERT INTO turns (conversation, body) VALUES (?, ?)",
        conversation,
        JSON.stringify(turn),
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
        "UPDATE runs SET has_news = 0, fence = ?, owner = ?, lease_until = ? WHERE id = ?",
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
    const decisions = (await this.approvals(runId)).flatMap(({ id, verdict }) =>
      typeof verdict === "object" ? { id, ...verdict } : [],
    );
    const controls = await this.database.query<{ number: number; body: string }>(
      "SELECT number, body FROM controls WHERE run_id = ? ORDER BY number",
      runId,
    );
    return {
      cancel: run.cancel_requested === 1,
      decisions,
      controls: controls.map(({ number, body }) => ({
        ...(JSON.parse(body) as Control & { at: number }),
        request: number,
      })),
    };
  }

  /** A run's approvals. One whose time is up is rejected here, by whichever process looks first. */
  async approvals(runId: string): Promise<StoredApproval[]> {
    const rows = await this.database.query<{
      id: string;
      question: string;
      expires_at: number | null;
      verdict: string | null;
    }>("SELECT * FROM approvals WHERE run_id = ?", runId);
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

  async requestControl(runId: string, control: Control): Promise<void> {
    await this.database.query(
      "INSERT INTO controls (run_id, body) VALUES (?, ?)",
      runId,
      JSON.stringify({ ...control, at: Date.now() }),
    );
  }

  async status(runId: string): Promise<RunStatus | undefined> {
    const [run] = await this.database.query<RunRow>("SELECT * FROM runs WHERE id = ?", runId);
    return run && statusOf(run);
  }

  async requestCancel(runId: string): Promise<void> {
    await this.database.query(`UPDATE runs SET cancel_requested = 1 WHERE id = ? AND ${UNFINISHED}`, runId);
  }

  /** Only the first decision counts, whichever process makes it. Says whether this was the one. */
  decide(approvalId: string, verdict: Verdict): Promise<boolean> {
    const sql = "UPDATE approvals SET verdict = ? WHERE id = ? AND verdict IS NULL RETURNING run_id";
    return this.database.transaction(async (queries) => {
      const [decided] = await queries.query<{ run_id: string }>(sql, JSON.stringify(verdict), approvalId);
      // If this process ends before it continues the run, the service finds the run by this.
      if (decided) await queries.query("UPDATE runs SET has_news = 1 WHERE id = ?", decided.run_id);
      return decided !== undefined;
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

  async attachments(runId: string): Promise<Attachment[]> {
    const rows = await this.database.query<{ name: string; base64: string }>(
      "SELECT name, base64 FROM attachments WHERE run_id = ? ORDER BY number",
      runId,
    );
    return rows.map(({ name, base64 }) => ({ name, bytes: Buffer.from(base64, "base64") }));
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

  /** The credentials that a run's journal holds. They may have been replaced since, or be in use no longer. */
  async credentialsIn(runId: string): Promise<string[]> {
    const rows = await this.database.query<{ events: string; masked_events: string }>(
      "SELECT events, masked_events FROM journal WHERE run_id = ? AND masked_events IS NOT NULL",
      runId,
    );
    return rows.flatMap((row) => hiddenIn(row.events, row.masked_events));
  }

  /** Newest first: the latest `limit`, and every run that has not finished. */
  async list(limit: number): Promise<RunSummary[]> {
    const rows = await this.database.query<RunRow>(
      `SELECT * FROM (SELECT * FROM runs ORDER BY number DESC LIMIT ?) AS latest UNION SELECT * FROM runs WHERE ${UNFINISHED} ORDER BY number DESC`,
      limit,
    );
    return rows.map((run) => ({
      run_id: run.id,
      status: statusOf(run),
      workflow: run.workflow,
      file: run.file,
      started_at: new Date(run.started_at).toISOString(),
      mock: run.mock === 1,
    }));
  }

  /** The latest turns of a conversation, the oldest first. */
  async turns(conversation: string, limit: number): Promise<Turn[]> {
    const rows = await this.database.query<{ body: string }>(
      "SELECT body FROM turns WHERE conversation = ? ORDER BY number DESC LIMIT ?",
      conversation,
      limit,
    );
    return rows.map(({ body }) => JSON.parse(body) as Turn).reverse();
  }
}
