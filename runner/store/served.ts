import type { RunEvent } from "../../protocol/events.ts";
import type { Ending } from "../../protocol/operations.ts";
import type { RunStatus } from "../../protocol/run-state.ts";
import type { Database } from "./database.ts";
import { isHeld, UNFINISHED } from "./lease.ts";

/** A run that the service started. */
export interface ServedRun {
  id: string;
  /** Counts up, so it serves as a cursor. */
  number: number;
  workflow: string;
  version: number;
  user: string;
  session: string;
  status: RunStatus;
  startedAt: number;
}

export type ServedFilter = Partial<Pick<ServedRun, "workflow" | "user" | "session" | "status">> & {
  before?: number;
  /** It has a question open. */
  isAsking?: boolean;
};

interface Row extends Omit<ServedRun, "user" | "startedAt"> {
  caller: string;
  started_at: number;
  owner: string | null;
  lease_until: number;
}

const ROW = "id, number, workflow, version, caller, session, status, started_at, owner, lease_until";
/** As the index `runs_to_continue` has it. */
const CAN_GO_ON = "status = 'running' OR (status = 'waiting' AND (has_news = 1 OR owner IS NOT NULL))";
const LATE_QUESTION = "verdict IS NULL AND expires_at <= ?";

/** Most runs complete, so only the others have an index. It serves only a query that repeats its condition. */
function havingStatus(status: RunStatus): string {
  return `status = '${status}'${status === "completed" ? "" : " AND status <> 'completed'"}`;
}

function runOf({ id, number, workflow, version, caller, session, status, started_at }: Row): ServedRun {
  return { id, number, workflow, version, user: caller, session, status, startedAt: started_at };
}

/** The service's view of the store. It leaves out what the editor and the command line ran. */
export class ServedRuns {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  async find(id: string): Promise<ServedRun | undefined> {
    const [row] = await this.database.query<Row>(
      `SELECT ${ROW} FROM runs WHERE id = ? AND caller IS NOT NULL`,
      id,
    );
    return row && runOf(row);
  }

  /** Newest first. */
  async list(filter: ServedFilter, limit: number): Promise<ServedRun[]> {
    const tests = Object.entries({
      "workflow = ?": filter.workflow,
      "caller = ?": filter.user,
      "session = ?": filter.session,
      "number < ?": filter.before,
    }).filter((test): test is [string, string | number] => test[1] !== undefined);
    const conditions = [
      "caller IS NOT NULL",
      ...(filter.isAsking
        ? [UNFINISHED, "EXISTS (SELECT 1 FROM approvals WHERE run_id = runs.id AND verdict IS NULL)"]
        : []),
      ...(filter.status ? [havingStatus(filter.status)] : []),
      ...tests.map(([sql]) => sql),
    ];
    const rows = await this.database.query<Row>(
      `SELECT ${ROW} FROM runs WHERE ${conditions.join(" AND ")} ORDER BY number DESC LIMIT ?`,
      ...tests.map(([, value]) => value),
      limit,
    );
    return rows.map(runOf);
  }

  /** Newest first. */
  async unfinished(workflows: string[], limit: number): Promise<ServedRun[]> {
    if (workflows.length === 0) return [];
    // The `|| ''` keeps it to the index of unfinished runs, and off that of all a workflow's runs.
    const rows = await this.database.query<Row>(
      `SELECT ${ROW} FROM runs WHERE ${UNFINISHED} AND caller IS NOT NULL
        AND workflow || '' IN (${workflows.map(() => "?").join()}) ORDER BY number DESC LIMIT ?`,
      ...workflows,
      limit,
    );
    return rows.map(runOf);
  }

  /** Newest first. Each workflow is asked by itself, so that an index gives the order, however many runs it has. */
  async ended(workflows: string[], ending: Ending | undefined, limit: number): Promise<ServedRun[]> {
    const status = ending === undefined ? "ended_at IS NOT NULL" : havingStatus(ending);
    const sql = `SELECT ${ROW} FROM runs WHERE workflow = ? AND caller IS NOT NULL AND ${status} ORDER BY number DESC LIMIT ?`;
    const rows: Row[] = [];
    for (const workflow of workflows) rows.push(...(await this.database.query<Row>(sql, workflow, limit)));
    return rows
      .sort((one, other) => other.number - one.number)
      .slice(0, limit)
      .map(runOf);
  }

  /** A run's first event and its latest, without credentials, and without reading those between. */
  async ends(id: string): Promise<[RunEvent?, RunEvent?]> {
    const batch = async (order: string): Promise<RunEvent[]> => {
      const [row] = await this.database.query<{ batch: string }>(
        `SELECT COALESCE(masked_events, events) AS batch FROM journal WHERE run_id = ? ORDER BY number ${order} LIMIT 1`,
        id,
      );
      return JSON.parse(row?.batch ?? "[]") as RunEvent[];
    };
    return [(await batch("ASC"))[0], (await batch("DESC")).at(-1)];
  }

  /** Those that could go on but have no process: cut off, decided, cancelled, or out of time for an answer. */
  async stranded(): Promise<ServedRun[]> {
    const rows = await this.database.query<Row>(
      `SELECT ${ROW} FROM runs WHERE (${CAN_GO_ON}) AND caller IS NOT NULL
        UNION SELECT ${ROW} FROM runs WHERE id IN (SELECT run_id FROM approvals WHERE ${LATE_QUESTION})
        AND status = 'waiting' AND caller IS NOT NULL ORDER BY number`,
      Date.now(),
    );
    return rows.filter((row) => !isHeld(row)).map(runOf);
  }

  /** Whether a process works on the run, or is to take it up. */
  async isAtWork(id: string): Promise<boolean> {
    const rows = await this.database.query(
      `SELECT 1 FROM runs WHERE id = ? AND (${CAN_GO_ON} OR (status = 'waiting'
        AND EXISTS (SELECT 1 FROM approvals WHERE run_id = runs.id AND ${LATE_QUESTION})))`,
      id,
      Date.now(),
    );
    return rows.length > 0;
  }

  async sealedToken(id: string): Promise<string | undefined> {
    const sql = "SELECT sealed_token FROM runs WHERE id = ?";
    return (
      (await this.database.query<{ sealed_token: string | null }>(sql, id))[0]?.sealed_token ?? undefined
    );
  }

  /** Erases a conversation, under every memory key. */
  async forget(prefix: string): Promise<void> {
    // What follows the prefix is a JSON string, and "#" comes straight after its quotation mark.
    const sql = "DELETE FROM turns WHERE conversation >= ? AND conversation < ?";
    await this.database.query(sql, `${prefix}"`, `${prefix}#`);
  }
}
