import { hash } from "node:crypto";
import type { Snapshot } from "../../language/project/snapshot.ts";
import { derived } from "../../language/remembered.ts";
import type { RunEvent, Turn } from "../../protocol/events.ts";
import type { RunSummary } from "../../protocol/results.ts";
import { isLive, type RunStatus } from "../../protocol/run-state.ts";
import type { Attachment } from "../attachments/attachment.ts";
import type { Requests } from "../engine/execution.ts";
import { hiddenIn } from "../secrets/hidden.ts";
import { withRepeats } from "../values/repeats.ts";
import type { Batch } from "./batch.ts";
import { RunData } from "./data.ts";
import type { Database, Queries } from "./database.ts";
import { type Holder, holderFor, isHeld, type Lease, LeaseLost, UNFINISHED } from "./lease.ts";
import { migrate } from "./migrations.ts";
import { dropOldLocalRuns } from "./pruning.ts";
import { RunRequests } from "./requests.ts";
import { ServedRuns } from "./served.ts";
import { RolloutTable } from "./rollouts.ts";
import { TrafficTable } from "./traffic.ts";
import { UserError } from "../../language/problems.ts";

interface RunRow {
  id: string;
  workflow: string;
  file: string;
  status: RunStatus;
  started_at: number;
  mock: number;
  fence: number;
  owner: string | null;
  lease_until: number;
}

const MOST_CACHED_SNAPSHOTS = 64;
const RUN_ROW = "number, id, workflow, file, status, started_at, mock, fence, owner, lease_until";

export interface NewRun {
  id: string;
  snapshot: Snapshot;
  /** How many runs of the editor and the command line stay. The service drops its own by age. */
  keep: number;
  attachments?: Attachment[];
  /** The caller's JWT, encrypted for a worker. It goes when the run ends. */
  sealedToken?: string;
}

const stored = derived((snapshot: Snapshot) => {
  const body = JSON.stringify(snapshot);
  return { body, digest: hash("sha256", body) };
});

function statusOf(run: RunRow): RunStatus {
  return run.status === "running" && !isHeld(run) ? "interrupted" : run.status;
}

/** Runs, their journals and approvals, shared by every process that works on a project. */
export class Store {
  readonly database: Database;
  readonly requests: RunRequests;
  readonly served: ServedRuns;
  readonly traffic: TrafficTable;
  readonly rollouts: RolloutTable;
  private readonly holder: Holder;
  private readonly snapshots = new Map<string, Snapshot>();

  private constructor(database: Database) {
    this.database = database;
    this.requests = new RunRequests(database);
    this.served = new ServedRuns(database);
    this.traffic = new TrafficTable(database);
    this.rollouts = new RolloutTable(database);
    this.holder = holderFor(database);
  }

  static async open(database: Database): Promise<Store> {
    await migrate(database).catch(async (error: unknown) => {
      await database.close();
      throw error;
    });
    return new Store(database);
  }

  close(): Promise<void> {
    return this.database.close();
  }

  dataFor(runId: string | undefined): RunData {
    return new RunData(this.database, runId);
  }

  /** Stores a run with its first batch. It fails if a run has this id. */
  create({ id, snapshot, keep, attachments = [], sealedToken }: NewRun, first: Batch): Promise<Lease> {
    const { body, digest } = stored(snapshot);
    const { served } = first;
    return this.database.transaction(async (queries) => {
      if ((await queries.query("SELECT 1 FROM snapshots WHERE hash = ?", digest)).length === 0)
        await queries.query(
          "INSERT INTO snapshots (hash, body) VALUES (?, ?) ON CONFLICT DO NOTHING",
          digest,
          body,
        );
      await queries.query(
        "INSERT INTO runs (id, workflow, file, snapshot, status, started_at, fence, lease_until, caller, session, version, sealed_token) VALUES (?, ?, ?, ?, 'running', ?, 1, 0, ?, ?, ?, ?)",
        id,
        snapshot.name,
        snapshot.file,
        digest,
        Date.now(),
        served?.user ?? null,
        served?.session ?? null,
        served?.version ?? null,
        sealedToken ?? null,
      );
      for (const { name, bytes } of attachments) {
        const sql = "INSERT INTO attachments (run_id, name, base64) VALUES (?, ?, ?)";
        await queries.query(sql, id, name, bytes.toString("base64"));
      }
      const lease = await this.write(queries, { runId: id, fence: 1, batches: 0 }, first);
      if (!served) await dropOldLocalRuns(queries, keep);
      return lease;
    }, first.durable);
  }

  /** Gives the lease for the next batch. It is given up with the batch that leaves the run waiting or finished. */
  async append(lease: Lease, batch: Batch): Promise<Lease> {
    const began = Date.now();
    const next = await this.database.transaction(
      (queries) => this.write(queries, lease, batch),
      batch.durable,
    );
    // A process that stood still after the commit must not send a write that another has asked a person about since.
    if (batch.status === "running" && Date.now() - began > this.holder.milliseconds / 3)
      await this.extend(next);
    return next;
  }

  private async write(queries: Queries, lease: Lease, batch: Batch): Promise<Lease> {
    const { runId, fence, batches } = lease;
    const next = { runId, fence, batches: batches + 1 };
    const hasEnded = !isLive(batch.status);
    const updated = await queries.query(
      `UPDATE runs SET status = ?, mock = ?, owner = ?, lease_until = ?, ended_at = ?, batches = batches + 1${hasEnded ? ", sealed_token = NULL" : ""}
        WHERE id = ? AND fence = ? AND batches = ? RETURNING id`,
      batch.status,
      Number(batch.mock),
      batch.status === "running" && !batch.isHandedOver ? this.holder.name : null,
      Date.now() + this.holder.milliseconds,
      hasEnded ? Date.now() : null,
      runId,
      fence,
      batches,
    );
    if (updated.length === 0) {
      const sql = "SELECT 1 FROM runs WHERE id = ? AND fence = ? AND batches = ?";
      if ((await queries.query(sql, runId, fence, next.batches)).length > 0) return next;
      throw new LeaseLost(runId);
    }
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
    return next;
  }

  async claim(runId: string): Promise<Lease | "unknown" | "finished" | "held"> {
    const run = await this.row(runId);
    if (!run) return "unknown";
    if (!isLive(run.status)) return "finished";
    if (isHeld(run)) return "held";
    // It holds only if nothing has happened to the run since it was read.
    const [claimed] = await this.database.query<{ fence: number; batches: number }>(
      `UPDATE runs SET has_news = cancel_requested, fence = fence + 1, owner = ?, lease_until = ?
        WHERE id = ? AND fence = ? AND lease_until = ? AND status = ? RETURNING fence, batches`,
      this.holder.name,
      Date.now() + this.holder.milliseconds,
      runId,
      run.fence,
      run.lease_until,
      run.status,
    );
    return claimed ? { runId, ...claimed } : this.claim(runId);
  }

  /** For a run that was not brought to a stop. The news that it was claimed for may be unread, so it has it again. */
  async release({ runId, fence }: Lease): Promise<void> {
    await this.database.query(
      "UPDATE runs SET owner = NULL, has_news = 1 WHERE id = ? AND fence = ? AND owner IS NOT NULL",
      runId,
      fence,
    );
  }

  /** Keeps the lease alive, and tells its holder what others have asked of the run. */
  async renew(lease: Lease): Promise<Requests> {
    const { runId, fence } = lease;
    const { database, requests, holder } = this;
    const [run] = await database.query<
      Record<"lease_until" | "cancel_requested" | "asks" | "is_told", number>
    >(
      `SELECT lease_until, cancel_requested, EXISTS (SELECT 1 FROM approvals WHERE run_id = runs.id) AS asks,
        EXISTS (SELECT 1 FROM controls WHERE run_id = runs.id) AS is_told FROM runs WHERE id = ? AND fence = ?`,
      runId,
      fence,
    );
    if (!run) throw new LeaseLost(runId);
    if (run.lease_until - Date.now() < (holder.milliseconds * 2) / 3) await this.extend(lease);
    const approvals = run.asks ? await requests.approvals(runId) : [];
    return {
      cancel: run.cancel_requested === 1,
      decisions: approvals.flatMap(({ id, verdict }) =>
        typeof verdict === "object" ? { id, ...verdict } : [],
      ),
      controls: run.is_told ? await requests.controls(runId) : [],
    };
  }

  private async extend({ runId, fence }: Lease): Promise<void> {
    const sql = "UPDATE runs SET lease_until = ? WHERE id = ? AND fence = ? RETURNING id";
    const extended = await this.database.query(sql, Date.now() + this.holder.milliseconds, runId, fence);
    if (extended.length === 0) throw new LeaseLost(runId);
  }

  private async row(runId: string): Promise<RunRow | undefined> {
    return (await this.database.query<RunRow>(`SELECT ${RUN_ROW} FROM runs WHERE id = ?`, runId))[0];
  }

  async status(runId: string): Promise<RunStatus | undefined> {
    const run = await this.row(runId);
    return run && statusOf(run);
  }

  async runOf(id: string): Promise<string | undefined> {
    const [row] = await this.database.query<{ id: string }>(
      "SELECT id FROM runs WHERE id = ? UNION SELECT run_id FROM approvals WHERE id = ?",
      id,
      id,
    );
    return row?.id;
  }

  /** Runs of one version get the same object, so what is compiled from it is compiled once. */
  async snapshot(runId: string): Promise<Snapshot> {
    const { database, snapshots } = this;
    const [run] = await database.query<{ snapshot: string }>("SELECT snapshot FROM runs WHERE id = ?", runId);
    const digest = run?.snapshot ?? "";
    const known = snapshots.get(digest);
    if (known) return known;
    const [row] = await database.query<{ body: string }>("SELECT body FROM snapshots WHERE hash = ?", digest);
    if (!row) throw new UserError(`Run ${runId} is no longer stored.`);
    const snapshot = JSON.parse(row.body) as Snapshot;
    if (snapshots.size >= MOST_CACHED_SNAPSHOTS) snapshots.clear();
    snapshots.set(digest, snapshot);
    return snapshot;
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
    return withRepeats(rows.flatMap(({ batch }) => JSON.parse(batch) as RunEvent[]));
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
      `SELECT * FROM (SELECT ${RUN_ROW} FROM runs ORDER BY number DESC LIMIT ?) AS latest
        UNION SELECT ${RUN_ROW} FROM runs WHERE ${UNFINISHED} ORDER BY number DESC`,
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
