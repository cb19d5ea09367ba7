import { join } from "node:path";
import { own } from "../../language/json.ts";
import type { DebugFrame, DebugThread, RunPause } from "../../protocol/debug.ts";
import type { Frame, Run } from "../engine/run.ts";
import type { Task } from "../engine/task.ts";

const MAIN_THREAD = 1;

/** A visit that has been reached and has not finished. */
export interface LiveVisit {
  run: Run;
  frame: Frame;
  task: Task;
  /** Aborted when it is cancelled, and then it never finishes. */
  signal: AbortSignal;
  parent?: LiveVisit;
  thread: number;
  /** `over` stops at what follows it. `in` stops at the next visit inside it, if one comes first. */
  stepping?: "over" | "in";
  /** Set while it is stopped. */
  release?(): void;
}

export function fileOf({ frame }: Pick<LiveVisit, "frame">): string {
  return join(frame.resources.projectRoot, frame.snapshot.file);
}

/** The visit, then those that it is nested in. */
export function stackOf(visit: LiveVisit | undefined): LiveVisit[] {
  return visit ? [visit, ...stackOf(visit.parent)] : [];
}

/** In a published version, or in a workflow that it calls. The file that it came from may say otherwise by now. */
export function isPublished(visit: LiveVisit): boolean {
  return stackOf(visit).some(({ frame }) => frame.snapshot.version !== undefined);
}

function frameOf(visit: LiveVisit): DebugFrame {
  const { task, frame } = visit;
  // A published step is shown at the draft's step that calls it.
  const shown = stackOf(visit).find((one) => !isPublished(one)) ?? visit;
  // A tool that is not a step is written in its agent.
  const written = shown.task.node ? shown.task : shown.parent?.task;
  return {
    key: task.key,
    label: `${frame.qualifier}${task.id} (${task.kind}${isPublished(visit) ? ", published" : ""})`,
    file: fileOf(shown),
    line: own(shown.frame.snapshot.stepLines, written?.id ?? "") ?? 1,
  };
}

/** A thread is a stack of live visits. One that has a sibling under way takes a thread of its own. */
export class Threads {
  private readonly byKey = new Map<string, LiveVisit>();
  private readonly tops = new Map<number, LiveVisit>();

  find(key: string | undefined): LiveVisit | undefined {
    return this.byKey.get(key ?? "");
  }

  top(thread: number): LiveVisit | undefined {
    const top = this.tops.get(thread);
    return top?.signal.aborted ? undefined : top;
  }

  /** `wanted` is the thread of the step that led here. */
  enter(reached: Omit<LiveVisit, "parent" | "thread">, wanted: number | undefined): LiveVisit {
    const parent = this.find(reached.frame.parent);
    const isFree = (id: number): boolean => (this.top(id) ?? parent) === parent;
    let thread = [wanted, parent?.thread].find((id) => id !== undefined && isFree(id)) ?? MAIN_THREAD;
    while (!isFree(thread)) thread++;
    const visit = { ...reached, parent, thread };
    this.byKey.set(visit.task.key, visit);
    this.tops.set(thread, visit);
    return visit;
  }

  leave({ task, thread, parent }: LiveVisit): void {
    this.byKey.delete(task.key);
    if (parent?.thread === thread) this.tops.set(thread, parent);
    else this.tops.delete(thread);
  }

  pauseOf(run: Run): RunPause {
    const stopped = [...this.tops.values()].filter((top) => top.run === run && top.release !== undefined);
    return { runId: run.id, keys: stopped.map(({ task }) => task.key) };
  }

  /** Never empty, since the editor can pause only a thread. */
  list(): DebugThread[] {
    const threads = [...this.tops.keys()]
      .sort((one, other) => one - other)
      .flatMap((id) => this.top(id) ?? [])
      .map((top) => ({ id: top.thread, name: top.task.key, frames: stackOf(top).map(frameOf) }));
    return threads.length > 0 ? threads : [{ id: MAIN_THREAD, name: "run", frames: [] }];
  }
}
