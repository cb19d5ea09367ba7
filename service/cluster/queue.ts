import { PgBoss } from "pg-boss";
import { connectionOptions, SCHEMA } from "../../runner/store/postgresql.ts";

const QUEUE = "advance";

/**
 * Delivers "advance this run" to one worker. A job says nothing else, and one may come twice or never: the run's
 * lease admits one worker, and the workers' sweep finds a run that has none.
 */
export class Queue {
  private readonly boss: PgBoss;

  private constructor(boss: PgBoss) {
    this.boss = boss;
  }

  static async open(url: string): Promise<Queue> {
    const { connectionString, connectionTimeoutMillis } = connectionOptions(url);
    const boss = new PgBoss({
      connectionString,
      connectionTimeoutMillis,
      schema: SCHEMA,
      createSchema: false,
      schedule: false,
      max: 2,
      openTelemetry: { enabled: false },
    });
    // These come from its upkeep while the database is away, which the store's own queries report.
    boss.on("error", () => undefined);
    await boss.start();
    // With this policy, a run that is queued already is not queued again.
    await boss.createQueue(QUEUE, {
      policy: "short",
      retryLimit: 0,
      expireInSeconds: 60,
      deleteAfterSeconds: 60,
    });
    return new Queue(boss);
  }

  async add(runIds: string[]): Promise<void> {
    await this.boss.insert(
      QUEUE,
      runIds.map((runId) => ({ data: { runId }, singletonKey: runId })),
    );
  }

  /** The oldest first. */
  async take(most: number): Promise<string[]> {
    const jobs = await this.boss.fetch<{ runId: string }>(QUEUE, { batchSize: most });
    if (jobs.length > 0)
      await this.boss.deleteJob(
        QUEUE,
        jobs.map(({ id }) => id),
      );
    return jobs.map(({ data }) => data.runId);
  }

  close(): Promise<void> {
    return this.boss.stop({ graceful: false });
  }
}
