/** One visit, from its first entry in the journal to its last. A step of a flow and a tool call are both this. */
import { type Json, type JsonObject, own } from "../../language/json.ts";
import type { EventOf, RunError } from "../../protocol/events.ts";
import { detailOf, Failure } from "../failure.ts";
import type { Branch, StepContext, StepOutput } from "../steps/executor.ts";
import { refuseOversized } from "./limits.ts";
import type { Frame, Run } from "./run.ts";
import type { Node } from "../../language/graph/graph.ts";
import type { Names } from "../../language/templates/render.ts";
import { standsIn } from "../../language/documents/tests.ts";

const INPUT_EXCERPT = 1000;

export type Finish = Pick<
  EventOf<"step.finished">,
  "signal" | "result" | "error" | "passes" | "names" | "remember"
>;

export interface Task {
  key: string;
  /** The step's id or the tool's name. */
  id: string;
  kind: string;
  tool?: string;
  args?: Json;
  /** Absent for a tool that is not a step. */
  node?: Node;
  from: { step: string; signal: string }[];
  names: Names;
  /** Gives names other values, for this visit and for what comes after it. */
  edit(names: JsonObject): void;
  /** Which of the step's mocks is for this visit, from 1. */
  number: number;
  settings: { effect?: "read" | "write"; idempotent?: boolean };
  branches?(): Branch[];
  work(context: StepContext): StepOutput | Promise<StepOutput>;
  /** The route for a signal. It may throw a `Failure`. */
  routeOf(signal: string | undefined): string;
  failureRouteOf(error: RunError): string | undefined;
}

/** The context of a visit, which can also end what is still nested in it. */
export interface OwnContext extends StepContext {
  close(): void;
}

export function located(error: RunError, { snapshot }: Pick<Frame, "snapshot">, id: string): RunError {
  const line = own(snapshot.stepLines, id);
  return error.file !== undefined || line === undefined ? error : { ...error, file: snapshot.file, line };
}

/** Ends the visits that are under way inside `parent`, or in the whole run. */
export function cancelVisits(run: Run, parent?: string, isCancelled?: (key: string) => boolean): void {
  const { journal } = run;
  const keys = journal.live.within(parent, isCancelled);
  run.approvals.withdraw(keys);
  for (const key of keys) {
    const { step = "", startedAt = 0 } = journal.state.visits.get(key) ?? {};
    const warning = journal.hasOpenWrite(key) ? " Its change may have been made." : "";
    const error = located(
      { code: "cancelled", message: `The step was cancelled.${warning}`, step },
      run,
      step,
    );
    journal.record({
      type: "step.finished",
      key,
      step,
      status: "failed",
      error,
      duration_ms: Date.now() - startedAt,
    });
  }
}

/** Gives nothing, ever, once `signal` is aborted. A step that needs no waiting is finished when this returns. */
export function runTask(
  run: Run,
  frame: Frame,
  task: Task,
  context: OwnContext,
  signal: AbortSignal,
): Finish | Promise<Finish> {
  for (const names of run.journal.pastEdits(task.key)) task.edit(names);
  if (!run.debug) return carryOut(run, frame, task, context, signal);
  return run.debug.around({ run, frame, task, signal }, () => carryOut(run, frame, task, context, signal));
}

function carryOut(
  run: Run,
  frame: Frame,
  task: Task,
  context: OwnContext,
  signal: AbortSignal,
): Finish | Promise<Finish> {
  const { journal } = run;
  const { key, id, kind, from } = task;
  const step = frame.qualifier + id;
  if (!journal.state.visits.has(key)) {
    const refusal = run.limits.countStep(frame.item) ?? run.limits.journalError;
    if (refusal) return { error: located({ ...refusal, step }, frame, id) };
    const input = journal.masker.excerpt(task.names.get("previous") ?? "", INPUT_EXCERPT);
    journal.record({
      type: "step.started",
      key,
      step,
      kind,
      from,
      input,
      parent: frame.parent,
      item: frame.item,
      tool: task.tool,
      args: task.args,
    });
  }

  const record = (finish: Finish): Finish => {
    context.close();
    const duration_ms = Date.now() - (journal.state.visits.get(key)?.startedAt ?? 0);
    const status = finish.error ? "failed" : "completed";
    journal.record({
      type: "step.finished",
      key,
      step,
      status,
      ...finish,
      duration_ms,
      mocked: (context.mock && standsIn(context.mock)) || undefined,
    });
    return finish;
  };
  const failure = (thrown: unknown): Finish => {
    const { cause: _cause, retry_after_ms: _wait, ...detail } = detailOf(thrown);
    const error = located({ ...detail, step }, frame, id);
    return { signal: task.failureRouteOf(error), error };
  };
  const success = (output: StepOutput): Finish => {
    refuseOversized(output.result);
    return { ...output, signal: task.routeOf(output.signal) };
  };

  let finish: Finish;
  try {
    const output = task.work(context);
    if (output instanceof Promise) {
      return output
        .then(success)
        .catch(failure)
        .then((late) => (signal.aborted ? new Promise<never>(() => undefined) : record(late)));
    }
    finish = success(output);
  } catch (thrown) {
    finish = failure(thrown);
  }
  return record(finish);
}

/** A nested failure, as that of the step around it. */
export function failureFrom(error: RunError, where: string): Failure {
  return Failure.from({
    ...error,
    message: `${where}${error.step === undefined ? "" : `, at "${error.step}"`}: ${error.message}`,
  });
}
