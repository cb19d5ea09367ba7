import { setTimeout as sleep } from "node:timers/promises";
import type { Json } from "../../language/json.ts";
import { RETRY_CAUSES, type Retry } from "../../language/steps/definition.ts";
import type { CallError, EventOf, Question, Verdict } from "../../protocol/events.ts";
import { detailOf, Failure } from "../failure.ts";
import type { Outcome } from "../recording/recording.ts";
import type { Call } from "../steps/executor.ts";
import type { Run } from "./run.ts";
import { ChildAbort } from "../concurrency/abort.ts";

const LONGEST_BACKOFF_SECONDS = 300;
const LONGEST_TIMER = 2 ** 31 - 1;

/** Stands in the journal for the answer that a process did not live to see. */
const INTERRUPTED: CallError = {
  code: "cancelled",
  message: "The process ended during this call.",
  outcome_unknown: true,
};

export function refusedSideEffect(step: string): Failure {
  const advice =
    'Allow side effects (--allow-side-effects), mock the step in a test, or set "effect: read" if it changes nothing.';
  return new Failure(
    "side_effects_not_approved",
    `"${step}" changes an outside system, which this run may not do. ${advice}`,
  );
}

export interface Caller {
  run: Run;
  key: string;
  step: string;
  /** Aborted when the run, or this step's part of it, is over. */
  signal: AbortSignal;
  isWrite: boolean;
  isIdempotent: boolean;
  idempotencyKey(): string;
  /** Throws if the run may no longer make this request. */
  admit(request: Json): void;
  ask(question: Question): Promise<Verdict>;
}

/** One call of one step, through all its attempts. */
export class Attempts<Response extends Json, Result> {
  private readonly caller: Caller;
  private readonly call: Call<Response, Result>;
  private readonly number: number;

  constructor(caller: Caller, call: Call<Response, Result>, number: number) {
    this.caller = caller;
    this.call = call;
    this.number = number;
  }

  private get mustNotRepeat(): boolean {
    return this.caller.isWrite && !this.caller.isIdempotent;
  }

  async run(): Promise<Result> {
    const { run, key } = this.caller;
    const { journal, activity } = run;
    if (this.caller.isWrite && !run.started.allow_side_effects) throw refusedSideEffect(this.caller.step);
    let failures = 0;
    for (let attempt = 1; ; attempt++) {
      const past = journal.pastCall(key, this.number, attempt);
      const finished = past
        ? (past.finished ?? this.finish(attempt, { error: INTERRUPTED }))
        : await activity.during(this.send(attempt));
      if (finished.error?.code === INTERRUPTED.code) {
        await this.confirmRepeat();
        continue;
      }
      // What an earlier process was allowed to use, this one is too: the total by now says nothing of that time.
      if (!past) run.limits.checkSpending();
      let { error } = finished;
      try {
        if (!error) return this.call.accept(finished.response as Response);
      } catch (thrown) {
        error = detailOf(thrown);
      }
      const wait = this.retryDelay(error, ++failures, finished.error === undefined);
      if (!journal.pastCall(key, this.number, attempt + 1) && !run.recording?.isReplay)
        await activity.during(sleep(wait, undefined, { signal: this.caller.signal }));
    }
  }

  private async confirmRepeat(): Promise<void> {
    if (!this.mustNotRepeat) return;
    const question =
      `"${this.caller.step}" was interrupted while it changed an outside system, so the change may or may not have been made. ` +
      "Check that system. Approve to send the request again, or reject to fail the step.";
    if ((await this.caller.ask({ kind: "repeat", message: question })).decision === "rejected") {
      throw new Failure(
        "node_error",
        "The request was interrupted with an unknown outcome, and a person chose not to repeat it.",
        { outcome_unknown: true },
      );
    }
  }

  /** Throws the failure if it is not to be retried. */
  private retryDelay(error: CallError, failures: number, wasAnswered: boolean): number {
    if (this.mustNotRepeat && error.outcome_unknown) {
      const warning =
        'The change may have been made, so it is not sent again. If repeating it is harmless, set "idempotent: true".';
      throw Failure.from({ ...error, message: `${error.message} ${warning}` });
    }
    const known = { ...error, outcome_unknown: undefined };
    const { attempts = 3, on = [...RETRY_CAUSES], backoff = 2 }: Retry = this.call.retry ?? { attempts: 1 };
    const mayRetry =
      error.cause !== undefined && on.includes(error.cause) && !(this.mustNotRepeat && wasAnswered);
    if (!mayRetry || failures >= attempts) {
      throw Failure.from(
        failures > 1 ? { ...known, message: `After ${failures} attempts: ${error.message}` } : known,
      );
    }
    const wait = Math.min(backoff ** failures, LONGEST_BACKOFF_SECONDS) * 1000;
    return Math.min(Math.max(wait, error.retry_after_ms ?? 0), LONGEST_TIMER);
  }

  private finish(attempt: number, outcome: Outcome): EventOf<"call.finished"> {
    const { run, key, step } = this.caller;
    return run.journal.record({ type: "call.finished", key, step, call: this.number, attempt, ...outcome });
  }

  private async send(attempt: number): Promise<EventOf<"call.finished">> {
    const { run, key, step, signal, isWrite } = this.caller;
    const { journal } = run;
    const { request, mock, isLocal } = this.call;
    signal.throwIfAborted();
    run.limits.checkSpending();
    const { journalError } = run.limits;
    if (journalError) throw Failure.from(journalError);
    this.caller.admit(request);
    journal.record({
      type: "call.started",
      key,
      step,
      call: this.number,
      attempt,
      request,
      mock: mock || undefined,
      write: isWrite || undefined,
      changes_data: this.call.changesData || undefined,
    });
    // The intent is on the disk first, so that a crash can never hide a write that was sent.
    if (isWrite) await journal.flush(true);

    const stream = journal.textStream(key, step);
    const send = (): Promise<Outcome> => this.sendInTime((piece) => stream?.write(piece));
    const outcome = await (run.recording && !isLocal
      ? run.recording.exchange({ key, call: this.call, signal, send })
      : send());
    signal.throwIfAborted();
    stream?.end();
    const finished = this.finish(attempt, outcome);
    // Stored before it is used, so that a crash after this line does not pay for the call twice.
    if (!mock) await journal.flush(isWrite);
    signal.throwIfAborted();
    return finished;
  }

  private sendInTime(onText: (piece: string) => void): Promise<Outcome> {
    const { run, signal, isWrite } = this.caller;
    const { timeoutSeconds } = this.call;
    const limit = new ChildAbort(signal);
    const timer = setTimeout(() => limit.abort(), timeoutSeconds * 1000);
    return this.call
      .send({
        signal: limit.signal,
        onText,
        idempotencyKey: isWrite ? this.caller.idempotencyKey() : undefined,
        callId: () => this.caller.idempotencyKey(),
        data: run.data,
        shared: (name, open) => run.shared.get(name, open),
      })
      .catch((thrown: unknown): { error: CallError } => {
        if (signal.aborted || !limit.signal.aborted) return { error: detailOf(thrown) };
        const message = `No complete answer came within ${timeoutSeconds} s. Raise "timeout", or route it.`;
        return { error: { code: "timeout", message, cause: "timeout", outcome_unknown: true } };
      })
      .finally(() => {
        clearTimeout(timer);
        limit.release();
      });
  }
}
