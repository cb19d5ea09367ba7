import { isDeepStrictEqual } from "node:util";
import { compileWorkflow } from "../../language/graph/workflow.ts";
import { UserError } from "../../language/problems.ts";
import type { Snapshot } from "../../language/project/snapshot.ts";
import { didYouMean, quoteAll } from "../../language/suggest.ts";
import type { EventOf, ForkOrigin, RunEvent } from "../../protocol/events.ts";
import { completeInput } from "../engine/input.ts";
import { questionId } from "../engine/stable-id.ts";
import { Fingerprints } from "./fingerprints.ts";
import { type PastVisit, pastVisits } from "./past-visits.ts";
import { Reuse } from "./reuse.ts";

export interface PastRun {
  runId: string;
  snapshot: Snapshot;
  journal: RunEvent[];
}

/** A step's id means each of its visits, and a key means that one. */
function visitsNamed(name: string, visits: PastVisit[], runId: string): PastVisit[] {
  const named = visits.filter(({ started }) => started.step === name || started.key === name);
  if (named.length > 0) return named;
  const steps = [...new Set(visits.map(({ started }) => started.step))];
  const advice = steps.length > 0 ? `It reached ${quoteAll(steps, 20)}.` : "It reached none.";
  throw new UserError(didYouMean(`Run ${runId} reached no step "${name}".`, name, steps, advice).message);
}

/** `asked` is what the fork would keep if nothing had changed. It repeats only the writes that it was told to. */
function refuseRepeats(asked: Reuse, { kept, forced }: Reuse): void {
  const unanswered = new Set<string>();
  for (const event of asked.kept) {
    if (event.type === "call.finished" || event.type === "step.finished") unanswered.delete(event.key);
    if (event.type !== "call.started" || !(event.write ?? event.changes_data)) continue;
    unanswered.add(event.key);
    if (kept.has(event)) continue;
    const causes = Array.from(forced, ([step, reason]) => `"${step}" ${reason}`).join(" and ");
    throw new UserError(
      `${causes || "The workflow has changed"}, so the fork would repeat the write that "${event.key}" has made. ` +
        `To repeat it, fork from "${event.key}".`,
    );
  }
  for (const key of unanswered) {
    throw new UserError(
      `"${key}" was cut off during a write, which may or may not have been made. To send it again, fork from "${key}" too.`,
    );
  }
}

/** The entries as the new run's own: its questions have other ids, and nothing was paid or waited for. */
function inherited(events: RunEvent[], runId: string): RunEvent[] {
  const questions = new Map<string, number>();
  return events.map((event): RunEvent => {
    switch (event.type) {
      case "approval.requested":
        questions.set(event.key, (questions.get(event.key) ?? 0) + 1);
        return { ...event, id: questionId(runId, event.key, questions.get(event.key) ?? 0), reused: true };
      case "approval.decided":
        return { ...event, id: questionId(runId, event.key, questions.get(event.key) ?? 0) };
      case "call.finished":
        return { ...event, usage: undefined };
      case "step.finished":
        return { ...event, duration_ms: 0, reused: true };
      default:
        return { ...event };
    }
  });
}

/** What the run `runId` starts with, in order to go on from the steps of `from` with the text of `snapshot`. */
export function planFork(
  past: PastRun,
  from: string[],
  snapshot: Snapshot,
  runId: string,
): { origin: ForkOrigin; events: RunEvent[] } {
  const { journal } = past;
  const visits = [...pastVisits(journal).values()];
  const roots = new Set(from.flatMap((name) => visitsNamed(name, visits, past.runId)));
  // To fork from a later round or item is to ask for the earlier ones as they were.
  const excused = new Set(Array.from(roots, ({ started }) => started.step));
  const [old, now] = [new Fingerprints(past.snapshot, excused), new Fingerprints(snapshot, excused)];
  const { input } = journal[0] as EventOf<"run.started">;
  const isSameInput = isDeepStrictEqual(completeInput(compileWorkflow(snapshot.spec), input), input);

  const reuse = new Reuse(journal, isSameInput ? visits : [], { old, now, from: roots, retries: true });
  refuseRepeats(new Reuse(journal, visits, { old, now: old, from: roots, retries: false }), reuse);
  return {
    origin: { run: past.runId, from, also: Object.fromEntries(reuse.forced) },
    events: inherited(
      journal.filter((event) => reuse.kept.has(event)),
      runId,
    ),
  };
}
