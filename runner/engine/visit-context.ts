import type { Mock } from "../../language/documents/tests.ts";
import { compileWorkflow, type Workflow } from "../../language/graph/workflow.ts";
import { type Json, own } from "../../language/json.ts";
import { LIMITS } from "../../language/limits.ts";
import type { Origin, Snapshot } from "../../language/project/snapshot.ts";
import type { Names } from "../../language/templates/render.ts";
import type { Question, Turn, Verdict } from "../../protocol/events.ts";
import { Failure } from "../failure.ts";
import type { Resources } from "../secrets/resources.ts";
import type { Branch, Call, NestedFlow, StepOutput, ToolVisit } from "../steps/executor.ts";
import { Attempts } from "./calls.ts";
import type { Control } from "./controls.ts";
import { Flow } from "./flow.ts";
import { completeInput, inputError } from "./input.ts";
import { startingNames, withArguments, withEdits, withNames } from "./names.ts";
import { perform } from "./perform.ts";
import type { Frame, Run } from "./run.ts";
import { callId, questionId } from "./stable-id.ts";
import { cancelVisits, failureFrom, type OwnContext, runTask, type Task } from "./task.ts";
import type { Attachment } from "../attachments/attachment.ts";
import { ChildAbort } from "../concurrency/abort.ts";

/** The run as one visit sees it. */
export class VisitContext implements OwnContext {
  private readonly run: Run;
  private readonly frame: Frame;
  private readonly task: Task;
  private readonly signal: AbortSignal;
  private calls = 0;
  private questions = 0;
  /** Made with the first nested visit, since none may outlive this one. */
  private nested: ChildAbort | undefined;

  constructor(run: Run, frame: Frame, task: Task, signal: AbortSignal) {
    this.run = run;
    this.frame = frame;
    this.task = task;
    this.signal = signal;
  }

  static flow(
    run: Run,
    frame: Frame,
    options: Omit<ConstructorParameters<typeof Flow>[2], "contextFor">,
  ): Flow {
    return new Flow(run, frame, {
      ...options,
      contextFor: (inner, task, signal) => new VisitContext(run, inner, task, signal),
    });
  }

  get names(): Names {
    return this.task.names;
  }

  get resources(): Resources {
    return this.frame.resources;
  }

  get workflow(): Workflow {
    return this.frame.workflow;
  }

  get attachments(): Attachment[] {
    return this.run.attachments;
  }

  get allowsSideEffects(): boolean {
    return this.run.started.allow_side_effects;
  }

  get isTest(): boolean {
    return this.run.mockFor !== undefined;
  }

  get mock(): Mock | undefined {
    return this.task.node && this.mockOf(this.task.id, this.task.number);
  }

  private get step(): string {
    return this.frame.qualifier + this.task.id;
  }

  mockOf(step: string, visit: number): Mock | undefined {
    return this.frame.qualifier === "" ? this.run.mockFor?.(step, visit) : undefined;
  }

  file(path: string): string {
    return own(this.frame.snapshot.files, path) ?? "";
  }

  originOfCode(codeLine: number): Origin | undefined {
    const { file, codeLines } = this.frame.snapshot;
    const line = own(codeLines, this.task.id)?.[codeLine - 1];
    return line === undefined ? undefined : { file, line };
  }

  callee(name: string): Snapshot {
    return this.run.snapshot.callees[own(this.frame.snapshot.workflows, name) ?? -1] as Snapshot;
  }

  memory(key: string): Turn[] {
    return own(this.run.started.memory, key) ?? [];
  }

  branches(): Branch[] {
    return this.task.branches?.() ?? [];
  }

  call<Response extends Json, Result>(call: Call<Response, Result>): Promise<Result> {
    const { effect, idempotent } = this.task.settings;
    const number = ++this.calls;
    const caller = {
      run: this.run,
      key: this.task.key,
      step: this.step,
      signal: this.signal,
      isWrite: !call.isLookup && (effect ? effect === "write" : call.writes === true),
      isIdempotent: idempotent ?? call.idempotent === true,
      idempotencyKey: () => callId(this.run.id, this.task.key, number),
      admit: (request: Json) => this.resources.admit(request),
      ask: (question: Question) => this.ask(question),
    };
    return new Attempts(caller, call, number).run();
  }

  ask(question: Question, scripted?: Verdict): Promise<Verdict> {
    this.signal.throwIfAborted();
    const id = questionId(this.run.id, this.task.key, ++this.questions);
    return this.run.approvals.ask(id, { key: this.task.key, step: this.step }, question, scripted);
  }

  async controls(turn: number, supervisor: Control | undefined): Promise<Control[]> {
    const { controls, journal, activity } = this.run;
    const { key } = this.task;
    // A turn that an earlier process began has had all the controls that it will ever have.
    if (!journal.pastCall(key, this.calls + 1, 1) && controls.before(key, turn).length === 0) {
      await activity.during(this.run.listen());
      this.signal.throwIfAborted();
      if (supervisor) controls.apply(key, this.step, turn, supervisor);
      controls.applyRequests(key, this.step, turn);
    }
    return controls.before(key, turn);
  }

  async runFlow({
    slot,
    workflow: name,
    input,
    names = {},
    isItem,
    ordinal = 0,
    label,
  }: NestedFlow): Promise<Json> {
    const { run, frame, task } = this;
    const prefix = `${task.key}/${slot === undefined ? "" : `${slot}/`}`;
    const around = { prefix, parent: task.key, item: isItem ? prefix : frame.item, ordinal };
    let inner: Frame;
    let previous = input;
    if (name === undefined) {
      inner = {
        ...frame,
        ...around,
        workflow: task.node?.body as Workflow,
        outer: withNames(task.names, names),
      };
    } else {
      if (frame.depth >= LIMITS.subflowDepth)
        throw new Failure(
          "budget_exceeded",
          `Workflows call one another more than ${LIMITS.subflowDepth} deep.`,
        );
      const snapshot = this.callee(name);
      const workflow = compileWorkflow(snapshot.spec);
      previous = completeInput(workflow, input);
      const refusal = inputError(workflow, previous);
      if (refusal) throw failureFrom(refusal, label);
      const resources = frame.resources.forCallee(snapshot);
      inner = {
        ...around,
        snapshot,
        resources,
        workflow,
        outer: startingNames(run, previous),
        qualifier: `${name}/`,
        depth: frame.depth + 1,
      };
    }
    const { error, output } = await VisitContext.flow(run, inner, {
      previous,
      signal: this.nestedSignal,
    }).toEnd();
    if (error) throw failureFrom(error, label);
    return output;
  }

  async runTool({
    slot,
    name,
    kind,
    tool,
    args,
    number,
    settings = {},
    node,
    work,
  }: ToolVisit): Promise<StepOutput> {
    const key = `${this.task.key}/${slot}/${name}`;
    const frame = { ...this.frame, parent: this.task.key };
    const task: Task = {
      key,
      id: name,
      kind,
      tool,
      args,
      node,
      from: [],
      names: withArguments(this.names, args),
      edit(names) {
        task.names = withEdits(task.names, names);
        task.args = task.names.get("args");
      },
      number,
      settings: node?.step.typed?.data ?? settings,
      work: (context) =>
        node
          ? perform(node, context, this.run)
          : Promise.resolve(work?.(context) ?? null).then((result) => ({ result })),
      routeOf: (signal = "default") => signal,
      failureRouteOf: () => undefined,
    };
    const signal = this.nestedSignal;
    signal.throwIfAborted();
    const [past] = this.run.journal.pastFinishes(`${this.task.key}/${slot}/`);
    const finish =
      past ?? (await runTask(this.run, frame, task, new VisitContext(this.run, frame, task, signal), signal));
    if (finish.error) throw Failure.from(finish.error);
    return finish;
  }

  close(): void {
    if (!this.nested) return;
    this.nested.abort();
    cancelVisits(this.run, this.task.key);
  }

  private get nestedSignal(): AbortSignal {
    return (this.nested ??= new ChildAbort(this.signal)).signal;
  }
}
