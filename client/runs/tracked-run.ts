import { join } from "node:path";
import * as vscode from "vscode";
import type { ControlAction, RunEvent } from "../../protocol/events.ts";
import { isLive, RunState, type RunStatus } from "../../protocol/run-state.ts";
import type { ForkParams, RunRef } from "../../protocol/runner.ts";
import { traceLines } from "../../protocol/trace-text.ts";
import type { Reply } from "../../protocol/webview.ts";

/** Stands in for the runner and the store, for a run of a service. */
export interface Served {
  catchUp(): Promise<TrackedRun>;
  stop(): Promise<void>;
  resume(): Promise<void>;
  /** False when the agent has yet to hear it. */
  tell(action: ControlAction, message: string): Promise<boolean>;
  decide(reply: Reply): Promise<void>;
  past(): Promise<ForkParams["past"]>;
}

/** A run that this window knows, with the events that a view needs to draw it from the start. */
export class TrackedRun {
  readonly ref: RunRef;
  readonly events: RunEvent[] = [];
  readonly state = new RunState();
  /** How many of the events are in the store, which keeps no pieces of replies. */
  stored = 0;
  /** This window's runner is sending its events. Otherwise only the store knows what becomes of it. */
  fed = false;
  interrupted = false;
  served: Served | undefined;
  /** The keys of the visits that the debugger has stopped before. */
  pausedBefore: string[] = [];
  /** Why the last answer to a question was not taken, by the question's id. */
  readonly refusals = new Map<string, string>();

  constructor({ root, runId }: RunRef) {
    this.ref = { root, runId };
  }

  get status(): RunStatus {
    return this.interrupted && this.state.status === "running" ? "interrupted" : this.state.status;
  }

  get hasLiveAgent(): boolean {
    return isLive(this.status) && this.state.liveAgents.size > 0;
  }

  get workflow(): string {
    return this.state.started?.workflow ?? "";
  }

  /** For a line of text that has no room for the mock model's tag. */
  get label(): string {
    return this.state.mockModel ? `${this.workflow} (mock model)` : this.workflow;
  }

  get file(): vscode.Uri | undefined {
    const { started } = this.state;
    return started && vscode.Uri.file(join(this.ref.root, started.file));
  }

  /** What is left out matches anything. */
  isOf(uri: string | undefined, workflow: string | undefined): boolean {
    return (
      (uri === undefined || uri === this.file?.toString()) && (workflow ?? this.workflow) === this.workflow
    );
  }

  /** False when another process wrote events between some that this window heard. */
  isStartOf(trace: RunEvent[]): boolean {
    const [heard, stored] = [
      this.events.findLast(({ type }) => type !== "text.delta"),
      trace[this.stored - 1],
    ];
    return heard?.type === stored?.type && heard?.at === stored?.at;
  }

  /** Returns the lines that the events add to the text trace. */
  append(events: RunEvent[]): string[] {
    return events.flatMap((event) => {
      this.events.push(event);
      if (event.type !== "text.delta") this.stored++;
      this.state.apply(event);
      return traceLines(this.ref.runId, event, this.state);
    });
  }
}
