import { randomUUID } from "node:crypto";
import type * as vscode from "vscode";
import type { ChatTurn } from "../../protocol/playground.ts";
import { isLive } from "../../protocol/run-state.ts";
import type { RunRef } from "../../protocol/runner.ts";
import type { WorkflowRef } from "../../protocol/webview.ts";
import type { RunHistory } from "../runs/run-history.ts";
import type { TrackedRun } from "../runs/tracked-run.ts";
import { chatTurnOf } from "./chat-turn.ts";

const TURNS_SHOWN = 50;

/** What was said is in the project's store alone. */
interface Saved {
  session: string;
  runs: RunRef[];
}

export const workflowId = ({ uri, name }: WorkflowRef): string => `${uri}#${name}`;

/** The runs of one workflow that share a session. It lasts until it is started afresh, over reloads too. */
export class Conversation {
  private readonly workflow: WorkflowRef;
  private readonly memory: vscode.Memento;
  private readonly key: string;
  private saved: Saved;
  /** By run. `version` tells whether the run has moved since. */
  private readonly summaries = new Map<string, { version: string; turn: ChatTurn }>();

  constructor(workflow: WorkflowRef, memory: vscode.Memento) {
    this.workflow = workflow;
    this.memory = memory;
    this.key = `conversation:${workflowId(workflow)}`;
    this.saved = memory.get<Saved>(this.key) ?? { session: randomUUID(), runs: [] };
  }

  get session(): string {
    return this.saved.session;
  }

  refOf(runId: string): RunRef | undefined {
    return this.saved.runs.find((ref) => ref.runId === runId);
  }

  startAfresh(): void {
    this.summaries.clear();
    this.save({ session: randomUUID(), runs: [] });
  }

  /** Goes back to the session of an earlier run, with those of `stored` that were in it. */
  async reopen(chosen: TrackedRun, stored: RunRef[], history: RunHistory): Promise<void> {
    const session = chosen.state.started?.session;
    if (session === undefined || session === this.session) return;
    const runs: RunRef[] = [];
    for (const ref of stored)
      if ((await history.read(ref)).state.started?.session === session) runs.push(ref);
    this.summaries.clear();
    this.save({ session, runs: runs.slice(-TURNS_SHOWN) });
    await this.restore(history);
  }

  /** Reads the turns of earlier windows. One whose run has been pruned is left out. */
  async restore(history: RunHistory): Promise<void> {
    await Promise.allSettled(
      this.saved.runs.map(async (ref) => {
        const run = await history.read(ref);
        if (!this.summaries.has(ref.runId)) this.summarize(run);
      }),
    );
  }

  /** With the runs from elsewhere that were unfinished, the oldest first. A turn that has not changed is the same object. */
  turns(tracked: TrackedRun[]): ChatTurn[] {
    const { uri, name } = this.workflow;
    const guests: ChatTurn[] = [];
    for (const run of tracked.filter((candidate) => candidate.isOf(uri, name) && !candidate.served)) {
      if (run.state.started?.session === this.session) this.add(run);
      else if (isLive(run.status) || this.summaries.has(run.ref.runId)) guests.push(this.summarize(run));
    }
    const own = this.saved.runs.flatMap(({ runId }) => this.summaries.get(runId)?.turn ?? []);
    return [...guests, ...own].sort((one, other) => one.startedAt - other.startedAt);
  }

  private add(run: TrackedRun): void {
    const isNew = !this.summaries.has(run.ref.runId) && !this.refOf(run.ref.runId);
    this.summarize(run);
    if (isNew) this.save({ ...this.saved, runs: [...this.saved.runs, run.ref].slice(-TURNS_SHOWN) });
  }

  private summarize(run: TrackedRun): ChatTurn {
    const version = JSON.stringify([run.events.length, run.status, run.pausedBefore, ...run.refusals]);
    const known = this.summaries.get(run.ref.runId);
    const turn = known?.version === version ? known.turn : chatTurnOf(run, this.session);
    this.summaries.set(run.ref.runId, { version, turn });
    return turn;
  }

  private save(saved: Saved): void {
    this.saved = saved;
    void this.memory.update(this.key, saved);
  }
}
