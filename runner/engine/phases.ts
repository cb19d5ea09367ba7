import type { Node } from "../../language/graph/graph.ts";
import type { Workflow } from "../../language/graph/workflow.ts";
import { type Json, toText } from "../../language/json.ts";
import type { EventOf, RunError } from "../../protocol/events.ts";
import { isRoutable } from "../failure.ts";
import type { Finish } from "./task.ts";
import { type Progress, Scheduler, scopesFor, type Visit } from "./scheduler.ts";
import type { Scopes } from "./scope.ts";

export type Ending = Pick<EventOf<"run.finished">, "status" | "output" | "error">;

export interface Turn extends Progress {
  /** Whatever is still under way is to be cancelled. */
  cancels?: boolean;
  ending?: Ending;
}

const NOTHING = { ready: [], skipped: [] };

function asName({ step = "", code, message }: RunError): Json {
  return { step, code, message };
}

/** The run's own steps, then perhaps those of `on_error`, then its ending. Pure, like the scheduler in it. */
export class Phases {
  readonly scopes: Scopes;
  scheduler: Scheduler;
  private readonly workflow: Workflow;
  private readonly until: Node | undefined;
  private response: { by: string; output: Json } | undefined;
  /** The failure that `on_error` is dealing with. */
  private failure: RunError | undefined;

  constructor(workflow: Workflow, input: Json, until: Node | undefined) {
    this.workflow = workflow;
    this.until = until;
    this.scopes = scopesFor(workflow);
    this.scheduler = new Scheduler(workflow.plan, this.scopes, { previous: input, phase: 0, until });
  }

  start(): Turn {
    return this.scheduler.start();
  }

  finish(visit: Visit, finish: Finish): Turn {
    const { node } = visit;
    const { signal, result = null, error } = finish;
    if (signal === undefined) return this.fail(visit, error as RunError);
    if (node === this.until && !this.failure) {
      return this.end(
        error ? { status: "failed", output: null, error } : { status: "completed", output: result },
      );
    }
    if (node.step.typed?.definition.responds && !error && signal !== "exhausted") {
      if (this.response) {
        const message = `The run reached two Responses, "${this.response.by}" and "${node.id}", but has one output.`;
        return this.end({
          status: "failed",
          output: null,
          error: { code: "invalid_graph", message, step: node.id },
        });
      }
      this.response = { by: node.id, output: result };
      if (node.step.value.status === "failed") {
        const refusal: RunError = { code: "node_error", message: toText(result), step: node.id };
        return this.end({ status: "failed", output: result, error: this.failure ?? refusal });
      }
    }
    return this.scheduler.finish(visit, { ...finish, signal, error: error && asName(error) });
  }

  /** How the run ends once nothing is left to run. */
  get ending(): Ending {
    const output = this.response ? this.response.output : this.scheduler.output;
    if (this.failure) return { status: "failed", output, error: this.failure };
    return { status: "completed", output: this.until ? null : output };
  }

  private end(ending: Ending): Turn {
    return { ...NOTHING, cancels: true, ending };
  }

  private fail(visit: Visit, error: RunError): Turn {
    const { errorPlan } = this.workflow;
    if (this.failure || !errorPlan || !isRoutable(error)) {
      return this.end({ status: "failed", output: null, error: this.failure ?? error });
    }
    this.failure = error;
    this.response = undefined;
    const scope = this.scheduler.scopeAfter(visit, { error: asName(error) });
    this.scheduler = new Scheduler(errorPlan, this.scopes, { previous: visit.previous, scope, phase: 1 });
    return { ...this.scheduler.start(), cancels: true };
  }
}
