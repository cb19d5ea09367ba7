import { DEFAULT_LIMITS, type WorkflowSpec } from "../../language/documents/workflow.ts";
import type { Workflow } from "../../language/graph/workflow.ts";
import type { RunError, RunEvent } from "../../protocol/events.ts";
import type { RunState } from "../../protocol/run-state.ts";
import { Failure } from "../failure.ts";

/** The time that earlier processes worked on the run. What lies between them was spent waiting. */
function millisecondsWorked(past: readonly RunEvent[]): number {
  return past.reduce(
    (total, event, index) =>
      total + (event.type === "run.resumed" ? 0 : event.at - (past[index - 1]?.at ?? event.at)),
    0,
  );
}

export class RunLimits {
  private readonly limits: NonNullable<WorkflowSpec["limits"]> & typeof DEFAULT_LIMITS;
  private readonly state: RunState;

  constructor(workflow: Workflow, state: RunState) {
    this.limits = { ...DEFAULT_LIMITS, ...(workflow.spec.limits as WorkflowSpec["limits"]) };
    this.state = state;
  }

  millisecondsLeft(past: readonly RunEvent[]): number {
    return Math.max(0, this.limits.timeout_seconds * 1000 - millisecondsWorked(past));
  }

  get timeoutError(): RunError {
    return {
      code: "timeout",
      message: `The run took more than ${this.limits.timeout_seconds} s. Raise "limits.timeout_seconds".`,
    };
  }

  /** Set when no further step may start. */
  get stepsError(): RunError | undefined {
    const { max_steps } = this.limits;
    if (this.state.visits.size < max_steps) return undefined;
    return {
      code: "budget_exceeded",
      message: `The run has taken its ${max_steps} steps. Look for a loop that does not end, or raise "limits.max_steps".`,
    };
  }

  checkSpending(): void {
    const { max_tokens = Infinity, max_cost = Infinity } = this.limits;
    const { total_tokens, cost } = this.state.usage;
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
