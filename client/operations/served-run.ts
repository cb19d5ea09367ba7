import { join } from "node:path";
import * as vscode from "vscode";
import type { Snapshot } from "../../language/project/snapshot.ts";
import { type ControlAction, MASK, type RunEvent } from "../../protocol/events.ts";
import { isLive } from "../../protocol/run-state.ts";
import type { ForkParams } from "../../protocol/runner.ts";
import type { Reply } from "../../protocol/webview.ts";
import type { RunList } from "../runs/run-list.ts";
import type { Served, TrackedRun } from "../runs/tracked-run.ts";
import { answerQuestion } from "./answer-question.ts";
import type { Service } from "./service.ts";
import { isWithin } from "./services.ts";

const POLL_MS = 2000;

/** A run of a service, among the window's own. What the trace panel asks of it goes to that service. */
class ServedRun implements Served {
  private readonly service: Service;
  private readonly runs: RunList;
  private readonly runId: string;
  private readonly path: string;

  constructor(service: Service, runs: RunList, runId: string) {
    this.service = service;
    this.runs = runs;
    this.runId = runId;
    this.path = `/v1/runs/${encodeURIComponent(runId)}`;
  }

  async catchUp(): Promise<TrackedRun> {
    const { runs, runId, service } = this;
    const { events } = await (await service.client()).get<{ events: RunEvent[] }>(`${this.path}/trace`);
    const [started] = events;
    // A fork runs the file that the trace names.
    if (started?.type !== "run.started" || !isWithin(join(service.root, started.file), service.root))
      throw new Error(`The trace of run ${runId} names no file of the project.`);
    const known = runs.find(runId);
    if (known && !known.served) runs.forget(known);
    const run = runs.track({ root: service.root, runId });
    run.served = this;
    runs.append(run, events.slice(run.stored));
    return run;
  }

  async stop(): Promise<void> {
    if (await this.confirm("Stop", "It ends at once, and cannot be resumed.")) await this.post("cancel");
  }

  async resume(): Promise<void> {
    await this.post("resume");
  }

  async tell(action: ControlAction, message: string): Promise<boolean> {
    if (action === "abort" && !(await this.confirm("Abort", "Its agent ends before its next turn.")))
      return true;
    return (await this.post(action, message)).steps !== undefined;
  }

  async decide(reply: Reply): Promise<void> {
    const run = await this.catchUp();
    const question = run.state.pendingApprovals.find(({ id }) => id === reply.approvalId);
    const refusal = question && (await answerQuestion(await this.service.client(), question, reply));
    if (refusal) run.refusals.set(reply.approvalId, refusal);
    await this.catchUp();
  }

  async past(): Promise<ForkParams["past"]> {
    const { events: journal } = await this.catchUp();
    const { snapshot } = await (await this.service.client()).get<{ snapshot: Snapshot }>(
      `${this.path}/snapshot`,
    );
    const reusable = journal.filter(({ type }) => type === "run.started" || type === "step.finished");
    if (JSON.stringify(reusable).includes(MASK))
      void vscode.window.showWarningMessage(
        `The service hid credentials in this run, so the fork has ${MASK} in their place.`,
      );
    return { journal, snapshot };
  }

  private async confirm(verb: string, detail: string): Promise<boolean> {
    const question = `${verb} run ${this.runId} on ${this.service.label}?`;
    return (await vscode.window.showWarningMessage(question, { modal: true, detail }, verb)) === verb;
  }

  private async post(action: string, message?: string): Promise<{ steps?: unknown }> {
    const client = await this.service.client();
    const answer = await client.post<{ steps?: unknown }>(`${this.path}/${action}`, { message });
    await this.catchUp();
    return answer;
  }
}

export function openServedRun(service: Service, runs: RunList, runId: string): Promise<TrackedRun> {
  return new ServedRun(service, runs, runId).catchUp();
}

/** Keeps the trace panel's run up to date, for as long as it is an unfinished one of a service. */
export function followServedRuns(runs: RunList): vscode.Disposable {
  let isReading = false;
  const timer = setInterval(() => {
    const { shown } = runs;
    if (isReading || !shown?.served || !isLive(shown.status)) return;
    isReading = true;
    // The Operations view says why a service cannot be reached.
    void Promise.allSettled([shown.served.catchUp()]).then(() => (isReading = false));
  }, POLL_MS);
  return new vscode.Disposable(() => clearInterval(timer));
}
