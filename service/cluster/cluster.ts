import { EventEmitter, once } from "node:events";
import { UserError } from "../../language/problems.ts";
import type { Snapshot } from "../../language/project/snapshot.ts";
import type { RunResult } from "../../protocol/results.ts";
import { StoreUnavailable } from "../../runner/store/database.ts";
import { openPostgresql, type PostgresqlDatabase } from "../../runner/store/postgresql.ts";
import { Store } from "../../runner/store/store.ts";
import type { CallerEvent } from "../views.ts";
import { Bus } from "./bus.ts";
import { forwardsToken, refuseLocalData } from "./fitness.ts";
import { Queue } from "./queue.ts";
import { inOrder, numbering, type Relayed } from "./relay.ts";
import { Seal, SEAL_VARIABLE } from "./seal.ts";

/** How long a process waits for word before it looks for itself. */
const POLL_MILLISECONDS = 1000;
const WORK = "work";

/** The topic is `work`, `stopped RUN` or `event RUN`. */
type Message = [topic: string, relayed?: Relayed];

/** What the processes of a service share when they have PostgreSQL: a store, a queue, and word of each other's work. */
export class Cluster {
  readonly database: PostgresqlDatabase;
  readonly store: Store;
  readonly queue: Queue;
  private readonly givenSeal: Seal | undefined;
  private readonly bus: Bus<Message>;
  private readonly topics = new EventEmitter().setMaxListeners(0);

  private constructor(url: string, database: PostgresqlDatabase, store: Store, queue: Queue, seal?: Seal) {
    this.database = database;
    this.store = store;
    this.queue = queue;
    this.givenSeal = seal;
    this.bus = new Bus(url, database, ([topic, relayed]) => this.topics.emit(topic, relayed));
  }

  static async open(url: string, secret: string | undefined): Promise<Cluster> {
    const seal = secret === undefined ? undefined : new Seal(secret);
    const database = await openPostgresql(url);
    const store = await Store.open(database);
    const queue = await Queue.open(url).catch(async (error: Error) => {
      await store.close();
      throw new UserError(`The queue cannot be set up in the database: ${error.message}.`);
    });
    const cluster = new Cluster(url, database, store, queue, seal);
    await cluster.bus.open();
    return cluster;
  }

  seal(): Seal {
    if (this.givenSeal) return this.givenSeal;
    throw new UserError(
      `A Connection has "forward_token". To get callers' tokens to the workers, give every process the same ${SEAL_VARIABLE}.`,
    );
  }

  /** Throws if the version cannot run on workers. */
  admit(snapshot: Snapshot): void {
    refuseLocalData(snapshot);
    if (forwardsToken(snapshot)) this.seal();
  }

  async deliver(runIds: string[]): Promise<void> {
    await this.queue.add(runIds);
    this.bus.send([WORK]);
  }

  /** Calls `wake` whenever work has been queued. */
  onWork(wake: () => void): void {
    this.topics.on(WORK, wake);
  }

  /** Settles when the run has ended or waits for a person, or on `signal`. It waits out a database that is away. */
  async untilStopped(runId: string, signal: AbortSignal): Promise<void> {
    const isAtWork = (): Promise<boolean> =>
      this.store.served.isAtWork(runId).catch((error: unknown) => {
        if (error instanceof StoreUnavailable) return true;
        throw error;
      });
    for (let goesOn = true; goesOn && !signal.aborted; ) {
      const round = new AbortController();
      const timer = setTimeout(() => round.abort(), POLL_MILLISECONDS);
      // Before the question, so that word which comes during it is not missed.
      const word = once(this.topics, `stopped ${runId}`, { signal: round.signal }).catch(() => undefined);
      try {
        goesOn = await isAtWork();
        if (goesOn) await word;
      } finally {
        clearTimeout(timer);
        round.abort();
      }
    }
  }

  tellStopped(runId: string): void {
    this.bus.send([`stopped ${runId}`]);
  }

  /** For one stretch of work on the run. */
  relay(runId: string): (event: CallerEvent) => void {
    return numbering((relayed) => this.bus.send([`event ${runId}`, relayed]));
  }

  /** Gives `listener` what the run's workers relay, for as long as `task` takes. */
  async following(
    runId: string,
    listener: (event: CallerEvent) => void,
    task: () => Promise<RunResult>,
  ): Promise<RunResult> {
    let sent = "";
    const receive = inOrder((event) => {
      if (event.type === "text.delta") sent += event.text;
      else if (event.type === "text.reset") sent = "";
      listener(event);
    });
    this.topics.on(`event ${runId}`, receive);
    const result = await task().finally(() => this.topics.off(`event ${runId}`, receive));
    const { output } = result;
    // Nothing follows the last pieces to show that they were lost, or that the result overtook them.
    if (sent !== "" && typeof output === "string" && output !== sent && output.startsWith(sent))
      listener({ type: "text.delta", text: output.slice(sent.length) });
    return result;
  }

  /** The store is closed by those who use it, after this. */
  async close(): Promise<void> {
    await Promise.all([this.bus.close(), this.queue.close()]);
  }
}
