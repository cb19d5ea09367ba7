import { DEFAULT_LIMITS, type WorkflowSpec } from "../../language/documents/workflow.ts";
import type { Workflow } from "../../language/graph/workflow.ts";
import type { Json } from "../../language/json.ts";
import { LIMITS } from "../../language/limits.ts";
import type { RunError, RunEvent } from "../../protocol/events.ts";
import { Failure } from "../failure.ts";
import { sizeOf } from "../../language/json-size.ts";
import type { Journal } from "./journal.ts";

/** A process holds the whole journal of each run that it works on. */
const MOST_JOURNAL_CHARACTERS = 500_000_000;

/** Values share their parts, so a loop can quickly build one that could never be stored or shown. */
export function refuseOversized(result: Json | undefined): void {
  const { characters, depth } = sizeOf(result);
  if (characters > LIMITS.renderedCharacters + 2) {
    const message = "The result has more than 100 million characters. Pass on less, or keep it in files.";
    throw new Failure("node_error", message);
  }
  if (depth > LIMITS.nesting)
    throw new Failure("node_error", `The result nests more than ${LIMITS.nesting} deep. Flatten it.`);
}

/** The time that earlier processes worked on the run. What lies between them was spent waiting. */
function millisecondsWorked(past: readonly RunEvent[]): number {
  return past.reduce(
    (total, event, index) =>
      total + (event.type === "run.resumed" ? 0 : event.at - (past[index - 1]?.at ?? event.at)),
    0,
  );
}

/** The root workflow's limits, which everything nested in the run shares. */
export class RunLimits {
  private readonly limits: NonNullable<WorkflowSpec["limits"]> & typeof DEFAULT_LIMITS;
  private readonly journal: Journal;
  /** The steps started, for each Map item and for the rest of the run. */
  private readonly steps = new Map<string | undefined, number>();

  constructor(workflow: Workflow, journal: Journal) {
    this.limits = { ...DEFAULT_LIMITS, ...(workflow.spec.limits as WorkflowSpec["limits"]) };
    this.journal = journal;
    for (const event of journal.past) if (event.type === "step.started") this.countStep(event.item);
  }

  get millisecondsLeft(): number {
    const { past, state } = this.journal;
    return this.limits.timeout_seconds * 1000 - millisecondsWorked(past) + state.heldMs;
  }

  get timeoutError(): RunError {
    return {
      code: "timeout",
      message: `The run took more than ${this.limits.timeout_seconds} s. Raise "limits.timeout_seconds".`,
    };
  }

  /** Set once no further step or call may start. */
  get journalError(): RunError | undefined {
    if (this.journal.characters <= MOST_JOURNAL_CHARACTERS) return undefined;
    const message =
      "The run's requests and results have more than 500 million characters in all. Divide the work among several runs.";
    return { code: "budget_exceeded", message };
  }

  /** Gives an error if the step may not start. */
  countStep(item: string | undefined): RunError | undefined {
    const { max_steps } = this.limits;
    const count = (this.steps.get(item) ?? 0) + 1;
    this.steps.set(item, count);
    if (count <= max_steps) return undefined;
    const message = `The run has taken its ${max_steps} steps. Look for a loop that does not end, or raise "limits.max_steps".`;
    return { code: "budget_exceeded", message };
  }

  checkSpending(): void {
    const { max_tokens = Infinity, max_cost = Infinity } = this.limits;
    const { total_tokens, cost } = this.journal.state.usage;
    if (total_tokens > max_tokens) {
      throw new Failure(
        "budget_exceeded",
        `The run used ${total_tokens} tokens, but "limits.max_tokens" is ${max_tokens}.`,
      );
    }
    if (cost > max_cost) {
      throw new Failure(
        "budget_exceeded",
        `The run cost ${Number(cost.toPrecision(4))}, but "limits.max_cost" is ${max_cost}.`,
      );
    }
  }
}
