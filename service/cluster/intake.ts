import { isLive } from "../../protocol/run-state.ts";
import type { Dispatcher } from "../dispatcher.ts";
import { callerEvents } from "../views.ts";
import type { Cluster } from "./cluster.ts";
import { forwardsToken } from "./fitness.ts";

/** Few enough that a burst is spread over the workers. */
const TAKEN_AT_ONCE = 10;

/** How a worker comes by its runs. */
export class Intake {
  private readonly cluster: Cluster;
  private readonly dispatcher: Dispatcher;
  private taking: Promise<void> | undefined;
  private mayHaveWork = false;
  private strandedBefore = new Set<string>();

  constructor(cluster: Cluster, dispatcher: Dispatcher) {
    this.cluster = cluster;
    this.dispatcher = dispatcher;
    cluster.onWork(() => this.wake());
  }

  /** Takes from the queue until that is empty or this worker is full. */
  take(): Promise<void> {
    this.mayHaveWork = true;
    return (this.taking ??= this.takeAll().finally(() => (this.taking = undefined)));
  }

  /**
   * Queues the runs that have no worker. It waits to see one twice, so that after an outage its holder, who may have
   * the answer to a write, gets back to it first.
   */
  async sweep(): Promise<void> {
    const { cluster, dispatcher, strandedBefore } = this;
    if (dispatcher.room === 0) return;
    const stranded = (await cluster.store.served.stranded()).map(({ id }) => id);
    this.strandedBefore = new Set(stranded);
    const due = stranded.filter((id) => strandedBefore.has(id) && dispatcher.mayTakeUp(id));
    if (due.length > 0) await cluster.deliver(due);
  }

  /** A fault is reported by the regular round of `take`. */
  private wake(): void {
    this.take().catch(() => undefined);
  }

  private async takeAll(): Promise<void> {
    while (this.mayHaveWork && this.dispatcher.room > 0) {
      this.mayHaveWork = false;
      const most = Math.min(this.dispatcher.room, TAKEN_AT_ONCE);
      const ids = await this.cluster.queue.take(most);
      this.mayHaveWork ||= ids.length === most;
      await Promise.all(ids.map((id) => this.takeUp(id)));
    }
  }

  /** Settles once the run counts as at work here, or has been passed over. */
  private async takeUp(id: string): Promise<void> {
    const { cluster, dispatcher } = this;
    const { store } = cluster;
    const run = await store.served.find(id);
    if (!run || !isLive(run.status) || (run.status === "waiting" && !(await store.served.isAtWork(id))))
      return;
    const snapshot = await store.snapshot(id);
    if (dispatcher.room === 0 || !dispatcher.mayTakeUp(id)) return;
    const work = dispatcher.work(run, async () => {
      const sealed = forwardsToken(snapshot) ? await store.served.sealedToken(id) : undefined;
      const token = sealed && (await cluster.seal().open(sealed));
      const relay = callerEvents(snapshot.spec, cluster.relay(id));
      return dispatcher.hearing(id, relay, () =>
        dispatcher.withToken(id, token, () => dispatcher.runs.takeUp(id)),
      );
    });
    const after = async (): Promise<void> => {
      const result = await work.finally(() => this.mayHaveWork && this.wake());
      if (result) cluster.tellStopped(id);
      // A decision may have come just as the run stopped to wait, and its job have found the run still held.
      if (result?.approvals.length && (await store.served.isAtWork(id))) await cluster.deliver([id]);
    };
    dispatcher.unattended(id, after());
  }
}
