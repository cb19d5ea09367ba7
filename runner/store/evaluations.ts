import { existsSync } from "node:fs";
import { UserError } from "../../language/problems.ts";
import type { EvaluatedCase, Evaluation, EvaluationSummary, Review } from "../../protocol/evaluation.ts";
import type { Database } from "./database.ts";
import { migrate } from "./migrations.ts";
import { openSqlite, storePath } from "./sqlite.ts";

/** For each `Tests` document. */
const KEPT = 20;

interface Row {
  summary: string;
  review: string | null;
}

function summaryOf({ summary, review }: Row): EvaluationSummary {
  return {
    ...(JSON.parse(summary) as EvaluationSummary),
    ...(review !== null && { review: JSON.parse(review) as Review }),
  };
}

function unknown(id: string): UserError {
  return new UserError(
    `No evaluation "${id}" is stored. "agentgraph evaluations" lists the newest ${KEPT} of each Tests document.`,
  );
}

/** A project's evaluations. All that they hold is masked already. */
export class Evaluations {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  /** `traces` are by the id of their case. Those with an id in `cited` are kept, however old. */
  save({ cases, ...summary }: Evaluation, traces: Map<string, string>, cited: string[]): Promise<void> {
    const { id } = summary;
    const suite = JSON.stringify([summary.file, summary.suite]);
    return this.database.transaction(async (queries) => {
      await queries.query(
        "INSERT INTO evaluations (id, suite, summary) VALUES (?, ?, ?)",
        id,
        suite,
        JSON.stringify(summary),
      );
      for (const [place, one] of cases.entries()) {
        const sql = "INSERT INTO evaluated_cases (evaluation, id, place, body, trace) VALUES (?, ?, ?, ?, ?)";
        await queries.query(sql, id, one.id, place, JSON.stringify(one), traces.get(one.id) ?? "");
      }
      await queries.query(
        `DELETE FROM evaluations WHERE suite = ? AND number NOT IN (SELECT number FROM evaluations WHERE suite = ? ORDER BY number DESC LIMIT ?) AND id NOT IN (?${", ?".repeat(cited.length)})`,
        suite,
        suite,
        KEPT,
        id,
        ...cited,
      );
    });
  }

  /** Newest first. */
  async list(): Promise<EvaluationSummary[]> {
    return (await this.database.query<Row>("SELECT * FROM evaluations ORDER BY number DESC")).map(summaryOf);
  }

  async read(id: string): Promise<Evaluation> {
    const cases = await this.database.query<{ body: string }>(
      "SELECT body FROM evaluated_cases WHERE evaluation = ? ORDER BY place",
      id,
    );
    const [row] = await this.database.query<Row>("SELECT * FROM evaluations WHERE id = ?", id);
    if (!row) throw unknown(id);
    return { ...summaryOf(row), cases: cases.map(({ body }) => JSON.parse(body) as EvaluatedCase) };
  }

  async trace(id: string, caseId: string): Promise<string> {
    const [row] = await this.database.query<{ trace: string }>(
      "SELECT trace FROM evaluated_cases WHERE evaluation = ? AND id = ?",
      id,
      caseId,
    );
    if (!row) throw new UserError(`The evaluation "${id}" has no case "${caseId}".`);
    return row.trace;
  }

  /** Replaces any review before it. */
  async review(id: string, said: Omit<Review, "at">): Promise<Review> {
    const review = { ...said, at: new Date().toISOString() };
    const changed = await this.database.query(
      "UPDATE evaluations SET review = ? WHERE id = ? RETURNING id",
      JSON.stringify(review),
      id,
    );
    if (changed.length === 0) throw unknown(id);
    return review;
  }
}

export async function withEvaluations<Result>(
  root: string,
  work: (evaluations: Evaluations) => Promise<Result>,
): Promise<Result> {
  const database = await openSqlite(root);
  try {
    await migrate(database);
    return await work(new Evaluations(database));
  } finally {
    await database.close();
  }
}

/** Makes no store where there is none. */
export async function evaluationsIn(root: string): Promise<EvaluationSummary[]> {
  return existsSync(storePath(root)) ? withEvaluations(root, (evaluations) => evaluations.list()) : [];
}
