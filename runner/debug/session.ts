import { UserError } from "../../language/problems.ts";
import { compileCondition } from "../../language/templates/condition.ts";
import { conditionHolds } from "../../language/templates/render.ts";
import type { Move, RunPause, StepBreakpoint, Stop, ThreadIds } from "../../protocol/debug.ts";
import type { Debugger, Frame, Run } from "../engine/run.ts";
import type { Finish, Task } from "../engine/task.ts";
import { fileOf, isPublished, type LiveVisit, stackOf, Threads } from "./threads.ts";

const ANNOUNCE_MILLISECONDS = 100;

export interface DebugListener {
  stopped(stop: Stop): void;
  released(thread: number): void;
  paused(pause: RunPause): void;
  changed(threads: ThreadIds): void;
}

function isAt({ workflow, step, tool }: StepBreakpoint, { frame, task, parent }: LiveVisit): boolean {
  if (workflow !== frame.snapshot.name) return false;
  if (tool === undefined) return task.node?.id === step;
  return task.args !== undefined && parent?.task.id === step && (task.tool ?? task.id) === tool;
}

/** Decides where runs stop. Each thread stops and moves by itself, while the others carry on. */
export class DebugSession implements Debugger {
  readonly threads = new Threads();
  private readonly listener: DebugListener;
  private readonly closing = new AbortController();
  /** By file. */
  private readonly breakpoints = new Map<string, StepBreakpoint[]>();
  /** The steps that a route has been taken to, by run, list and id. */
  private readonly next = new Map<string, { thread: number; stops: boolean }>();
  private isPausing = false;
  private isAnnouncing = false;

  constructor(listener: DebugListener) {
    this.listener = listener;
  }

  get signal(): AbortSignal {
    return this.closing.signal;
  }

  close(): void {
    this.closing.abort();
  }

  /** Gives the fault in each one's condition. One that has a fault is left out. */
  setBreakpoints(file: string, breakpoints: StepBreakpoint[]): (string | null)[] {
    const faults = breakpoints.map(
      ({ condition }) => (condition && compileCondition(condition).fault?.message) || null,
    );
    this.breakpoints.set(
      file,
      breakpoints.filter((_, index) => faults[index] === null),
    );
    return faults;
  }

  pause(): void {
    this.isPausing = true;
  }

  move(thread: number, move: Move): void {
    const visit = this.threads.top(thread);
    if (!visit?.release) throw new UserError("This branch is not stopped.");
    if (move === "out" && visit.parent) visit.parent.stepping = "over";
    else if (move === "over" || move === "in") visit.stepping = move;
    visit.release();
  }

  async around(
    reached: { run: Run; frame: Frame; task: Task; signal: AbortSignal },
    work: () => Finish | Promise<Finish>,
  ): Promise<Finish> {
    const { run, frame, task, signal } = reached;
    const place = (id: string): string => `${run.id} ${frame.prefix}${id}`;
    const route = task.args === undefined ? this.next.get(place(task.id)) : undefined;
    if (route) this.next.delete(place(task.id));
    const visit = this.threads.enter(reached, route?.thread);
    this.announce();

    const stop = this.stopAt(visit, route ? route.stops : visit.parent?.stepping === "in");
    if (stop) await run.activity.during(run.clock.standStill(this.hold(visit, stop)));
    if (signal.aborted) return new Promise<never>(() => undefined);
    const finish = await work();

    this.threads.leave(visit);
    this.announce();
    const targets = targetsAfter(visit, finish);
    for (const id of targets) {
      // Where branches meet, the one that is being stepped through keeps its thread.
      if (!this.next.get(place(id))?.stops)
        this.next.set(place(id), { thread: visit.thread, stops: visit.stepping !== undefined });
    }
    // What follows the last step of a list is the next item, round or tool call, and else the step after those.
    if (visit.stepping && targets.length === 0 && visit.parent) visit.parent.stepping = "in";
    return finish;
  }

  private announce(): void {
    if (this.isAnnouncing) return;
    this.isAnnouncing = true;
    setTimeout(() => {
      this.isAnnouncing = false;
      const all = this.threads.list().map(({ id }) => id);
      this.listener.changed({ all, running: all.filter((id) => !this.threads.top(id)?.release) });
    }, ANNOUNCE_MILLISECONDS);
  }

  private stopAt(visit: LiveVisit, isStep: boolean): Stop | undefined {
    const { thread, task, run } = visit;
    let warning: string | undefined;
    const holds = ({ condition }: StepBreakpoint): boolean => {
      try {
        return !condition || conditionHolds(condition, task.names);
      } catch (error) {
        // A breakpoint that never stops would look like a step that is never reached.
        warning = run.journal.masker.text(
          `The condition at "${task.key}" failed. ${(error as Error).message}`,
        );
        return true;
      }
    };
    const inFile = isPublished(visit) ? [] : (this.breakpoints.get(fileOf(visit)) ?? []);
    const hit = inFile.filter((one) => isAt(one, visit) && holds(one));
    const reason = hit.length > 0 ? "breakpoint" : isStep ? "step" : this.isPausing ? "pause" : undefined;
    return reason && { thread, reason, breakpoints: hit.map(({ id }) => id), warning };
  }

  private hold(visit: LiveVisit, stop: Stop): Promise<void> {
    this.isPausing = false;
    // A stop ends the step that was under way, wherever that would have led.
    for (const around of stackOf(visit)) around.stepping = undefined;
    return new Promise((resolve) => {
      const cancelled = (): void => {
        visit.release?.();
        this.listener.released(visit.thread);
      };
      visit.release = () => {
        visit.release = undefined;
        visit.signal.removeEventListener("abort", cancelled);
        this.listener.paused(this.threads.pauseOf(visit.run));
        resolve();
      };
      visit.signal.addEventListener("abort", cancelled);
      this.listener.paused(this.threads.pauseOf(visit.run));
      this.listener.stopped(stop);
    });
  }
}

/** A tool's result goes back to its agent, whatever routes its step has. */
function targetsAfter({ task, frame }: LiveVisit, { signal }: Finish): string[] {
  if (task.args !== undefined) return [];
  const targets = signal === undefined ? [frame.workflow.onError] : task.node?.routes.get(signal)?.targets;
  return (targets ?? []).flatMap((target) => target?.id ?? []);
}
