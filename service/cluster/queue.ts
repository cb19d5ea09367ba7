import { type ConstructorOptions, PgBoss } from "pg-boss";
import { connectionOptions, SCHEMA } from "../../runner/store/postgresql.ts";

const QUEUE = "advance";

/** A connection that several addresses refused has only a code. */
function refuse({ message, code }: NodeJS.ErrnoException): never {
  throw new Error(`The queue cannot be used: ${message || code}.`);
}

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
    const boss = new PgBoss({
      // It hands them all to its pool, though its types name only some.
      ...(connectionOptions(url) as ConstructorOptions),
      schema: SCHEMA,
      createSchema: false,
      schedule: false,
      max: 2,
      openTelemetry: { enabled: false },
    });
    // These come from its upkeep while the database is away, which the store's own queries report.
    boss.on("error", () => undefined);
    const queue = new Queue(boss);
    try {
      await boss.start();
      // With this policy, a run that is queued already is not queued again.
      await boss.createQueue(QUEUE, {
        policy: "short",
        retryLimit: 0,
        expireInSeconds: 60,
        deleteAfterSeconds: 60,
      });
    } catch (error) {
      await queue.close();
      throw error;
    }
    return queue;
  }

  async add(runIds: string[]): Promise<void> {
    const jobs = runIds.map((runId) => ({ data: { runId }, singletonKey: runId }));
    await this.boss.insert(QUEUE, jobs).catch(refuse);
  }

  /** The oldest first. */
  async take(most: number): Promise<string[]> {
    const jobs = await this.boss.fetch<{ runId: string }>(QUEUE, { batchSize: most }).catch(refuse);
    const ids = jobs.map(({ id }) => id);
    if (ids.length > 0) await this.boss.deleteJob(QUEUE, ids).catch(refuse);
    return jobs.map(({ data }) => data.runId);
  }

  close(): Promise<void> {
    return this.boss.stop({ graceful: false });
  }
}
