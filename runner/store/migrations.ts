import { UserError } from "../../language/problems.ts";
import type { Database } from "./database.ts";

/** Version n of the store is what the first n of these make. A released one is never edited. */
const MIGRATIONS: ((database: Database) => string[])[] = [
  ({ serial, exactText }) => [
    "CREATE TABLE snapshots (hash TEXT PRIMARY KEY, body TEXT NOT NULL)",
    `CREATE TABLE runs (
      number ${serial},
      id TEXT NOT NULL UNIQUE,
      workflow TEXT NOT NULL,
      file TEXT NOT NULL,
      snapshot TEXT NOT NULL REFERENCES snapshots (hash),
      status TEXT NOT NULL,
      started_at BIGINT NOT NULL,
      mock INTEGER NOT NULL DEFAULT 0,
      cancel_requested INTEGER NOT NULL DEFAULT 0,
      has_news INTEGER NOT NULL DEFAULT 0,
      version INTEGER,
      caller TEXT,
      session TEXT,
      fence INTEGER NOT NULL,
      owner TEXT,
      lease_until BIGINT NOT NULL
    )`,
    "CREATE INDEX runs_by_caller ON runs (caller, number)",
    "CREATE INDEX runs_by_snapshot ON runs (snapshot)",
    "CREATE INDEX unfinished_runs ON runs (number) WHERE status IN ('running', 'waiting')",
    `CREATE TABLE journal (
      number ${serial},
      run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
      events TEXT NOT NULL,
      masked_events TEXT
    )`,
    "CREATE INDEX journal_by_run ON journal (run_id, number)",
    `CREATE TABLE approvals (
      id TEXT PRIMARY KEY,
      run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
      key TEXT NOT NULL,
      question TEXT NOT NULL,
      expires_at BIGINT,
      verdict TEXT
    )`,
    "CREATE INDEX approvals_by_run ON approvals (run_id)",
    `CREATE TABLE controls (number ${serial}, run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE, body TEXT NOT NULL)`,
    "CREATE INDEX controls_by_run ON controls (run_id)",
    `CREATE TABLE turns (number ${serial}, conversation ${exactText} NOT NULL, body TEXT NOT NULL)`,
    "CREATE INDEX turns_by_conversation ON turns (conversation, number)",
  ],
  ({ serial }) => [
    `CREATE TABLE attachments (
      number ${serial},
      run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
      name TEXT NOT NULL,
      base64 TEXT NOT NULL
    )`,
    "CREATE INDEX attachments_by_run ON attachments (run_id)",
  ],
  ({ serial, exactText }) => [
    `CREATE TABLE key_values (collection TEXT NOT NULL, key ${exactText} NOT NULL, value TEXT NOT NULL, PRIMARY KEY (collection, key))`,
    `CREATE TABLE records (number ${serial}, model TEXT NOT NULL, body TEXT NOT NULL)`,
    "CREATE INDEX records_by_model ON records (model, number)",
    `CREATE TABLE record_values (
      record BIGINT NOT NULL REFERENCES records (number) ON DELETE CASCADE,
      field TEXT NOT NULL,
      digest TEXT NOT NULL,
      PRIMARY KEY (record, field)
    )`,
    "CREATE INDEX record_values_by_digest ON record_values (digest, record)",
    `CREATE TABLE changes (
      run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
      call_id TEXT NOT NULL,
      result TEXT NOT NULL,
      PRIMARY KEY (run_id, call_id)
    )`,
    `CREATE TABLE evaluations (number ${serial}, id TEXT NOT NULL UNIQUE, suite TEXT NOT NULL, summary TEXT NOT NULL, review TEXT)`,
    `CREATE TABLE evaluated_cases (
      evaluation TEXT NOT NULL REFERENCES evaluations (id) ON DELETE CASCADE,
      id TEXT NOT NULL,
      place INTEGER NOT NULL,
      body TEXT NOT NULL,
      trace TEXT NOT NULL,
      PRIMARY KEY (evaluation, id)
    )`,
  ],
  () => [
    `CREATE TABLE traffic (
      step INTEGER NOT NULL,
      workflow TEXT NOT NULL,
      at BIGINT NOT NULL,
      version INTEGER NOT NULL,
      measure TEXT NOT NULL,
      amount DOUBLE PRECISION NOT NULL,
      PRIMARY KEY (step, workflow, at, version, measure)
    )`,
    `CREATE TABLE rollouts (
      workflow TEXT NOT NULL,
      place INTEGER NOT NULL,
      at BIGINT NOT NULL,
      served TEXT NOT NULL,
      PRIMARY KEY (workflow, place)
    )`,
  ],
  () => [
    "ALTER TABLE runs ADD COLUMN batches INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE runs ADD COLUMN ended_at BIGINT",
    "ALTER TABLE runs ADD COLUMN sealed_token TEXT",
    "CREATE INDEX local_runs ON runs (number) WHERE caller IS NULL",
    "CREATE INDEX served_runs_by_end ON runs (ended_at) WHERE caller IS NOT NULL AND ended_at IS NOT NULL",
    "CREATE INDEX served_runs_by_workflow ON runs (workflow, number) WHERE caller IS NOT NULL",
    "CREATE INDEX served_runs_by_session ON runs (session, number) WHERE caller IS NOT NULL",
    "CREATE INDEX uncompleted_runs ON runs (status, number) WHERE status <> 'completed'",
    "CREATE INDEX uncompleted_runs_by_workflow ON runs (workflow, status, number) WHERE status <> 'completed'",
    "CREATE INDEX runs_to_continue ON runs (number) WHERE status = 'running' OR (status = 'waiting' AND (has_news = 1 OR owner IS NOT NULL))",
    "CREATE INDEX open_approvals_by_expiry ON approvals (expires_at) WHERE verdict IS NULL",
  ],
  () => [
    "CREATE TABLE knowledge_bases (base TEXT PRIMARY KEY, epoch TEXT NOT NULL, revision BIGINT NOT NULL)",
    `CREATE TABLE ingested (
      base TEXT NOT NULL,
      source TEXT NOT NULL,
      revision BIGINT NOT NULL,
      size INTEGER NOT NULL,
      text TEXT NOT NULL,
      PRIMARY KEY (base, source)
    )`,
    "CREATE INDEX ingested_by_revision ON ingested (base, revision)",
    "CREATE TABLE embeddings (space TEXT NOT NULL, hash TEXT NOT NULL, base64 TEXT NOT NULL, PRIMARY KEY (space, hash))",
    "CREATE TABLE embedding_turns (space TEXT PRIMARY KEY, owner TEXT NOT NULL, ends_at BIGINT NOT NULL)",
  ],
  () => ["CREATE TABLE traffic_writers (writer TEXT PRIMARY KEY, latest TEXT NOT NULL, at BIGINT NOT NULL)"],
];

export async function migrate(database: Database): Promise<void> {
  if ((await database.schemaVersion(database)) === MIGRATIONS.length) return;
  await database.transaction(async (queries) => {
    await queries.lock("schema");
    // Read again under the lock: another process may have just done this.
    const version = await database.schemaVersion(queries);
    if (version > MIGRATIONS.length) {
      throw new UserError(
        `The run store was written by a newer Agent Graph (format ${version}; this one reads up to ${MIGRATIONS.length}). Update to open it.`,
      );
    }
    for (const migration of MIGRATIONS.slice(version))
      for (const sql of migration(database)) await queries.query(sql);
    await database.setSchemaVersion(queries, MIGRATIONS.length);
  });
}
