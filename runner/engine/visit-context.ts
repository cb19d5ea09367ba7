import { hash } from "node:crypto";
import type { Workflow } from "../../language/graph/workflow.ts";
import { isObject, type Json, type JsonObject, own } from "../../language/json.ts";
import { isReservedName, resultName } from "../../language/names.ts";
import type { Names } from "../../language/templates/render.ts";
import type { Resources } from "../secrets/resources.ts";
import type { Branch, Call, StepContext, Verdict } from "../steps/executor.ts";
import type { Approvals } from "./approvals.ts";
import { Attempts } from "./calls.ts";
import type { Journal } from "./journal.ts";
import type { Scheduler, Visit } from "./scheduler.ts";
import type { Scopes } from "./scope.ts";
import type { Shared } from "./shared.ts";

/** What the visits of one run share. */
export interface RunContext {
  runId: string;
  workflow: Workflow;
  scopes: Scopes;
  /** `input`, `user`, `run` and `history`. */
  constants: JsonObject;
  resources: Resources;
  journal: Journal;
  approvals: Approvals;
  shared: Shared;
  checkBudget(): void;
}

/** The run as one visit of one step sees it. */
export class VisitContext implements StepContext, Names {
  private readonly run: RunContext;
  private readonly visit: Visit;
  private readonly scheduler: Scheduler;
  private readonly signal: AbortSignal;
  private calls = 0;
  private questions = 0;

  constructor(run: RunContext, visit: Visit, scheduler: Scheduler, signal: AbortSignal) {
    this.run = run;
    this.visit = visit;
    this.scheduler = scheduler;
    this.signal = signal;
  }

  get names(): Names {
    return this;
  }

  get resources(): Resources {
    return this.run.resources;
  }

  get(name: string): Json | undefined {
    const { scopes, constants, workflow } = this.run;
    if (name === "previous") return this.visit.previous;
    if (name === "steps") {
      const results = workflow.nodes.map(({ id }) => [id, this.step(id)]);
      return Object.fromEntries(results.filter(([, result]) => result !== undefined)) as JsonObject;
    }
    const written = scopes.get(this.visit.scope, name);
    if (written !== undefined) return written;
    if (isReservedName(name)) return own(constants, name);
    return isObject(constants.input) ? own(constants.input, name) : undefined;
  }

  step(id: string): Json | undefined {
    return this.run.scopes.get(this.visit.scope, resultName(id));
  }

  branches(): Branch[] {
    const arrivals = new Map(this.visit.arrivals.map((arrival) => [arrival.route?.from, arrival]));
    return this.scheduler.sourcesOf(this.visit).map((source) => {
      const { value, error } = arrivals.get(source) ?? {};
      return { step: source.id, value, error };
    });
  }

  call<Response extends Json, Result>(call: Call<Response, Result>): Promise<Result> {
    const { key, node } = this.visit;
    const { effect, idempotent } = node.step.typed?.data ?? {};
    const number = ++this.calls;
    const caller = {
      key,
      step: node.id,
      journal: this.run.journal,
      signal: this.signal,
      isWrite: effect ? effect === "write" : call.writes === true,
      isIdempotent: idempotent ?? call.idempotent === true,
      allowsSideEffects: this.run.journal.state.started?.allow_side_effects === true,
      idempotencyKey: () => this.stableId(`write ${number}`, 32),
      shared: this.run.shared,
      checkBudget: () => this.run.checkBudget(),
      ask: (message: string) => this.ask(message),
    };
    return new Attempts(caller, call, number).run();
  }

  ask(message: string): Promise<Verdict> {
    const { key, node } = this.visit;
    return this.run.approvals.ask(
      this.stableId(`question ${++this.questions}`, 12),
      { key, step: node.id },
      message,
    );
  }

  /** Tied to this run and this visit, and the same after a resume. */
  private stableId(purpose: string, length: number): string {
    return hash("sha256", `${this.run.runId} ${this.visit.key} ${purpose}`).slice(0, length);
  }
}
