import { grants, type Right } from "../language/documents/access.ts";
import type { Question } from "../protocol/events.ts";
import type { Guarded } from "../runner/secrets/access.ts";
import type { ServedRun } from "../runner/store/served.ts";
import type { Store } from "../runner/store/store.ts";
import type { DeployedWorkflow } from "../runner/versions/deployed.ts";
import type { Caller, Scope } from "./authentication.ts";
import { type Catalog, mainOf } from "./catalog.ts";
import { Refusal } from "./refusal.ts";
import { guardedWorkflow } from "./rules.ts";

/** What one caller may do with one run. */
export interface RunRights {
  read: boolean;
  /** Read its trace, and all of its errors and questions. */
  observe: boolean;
  cancel: boolean;
  /** Not even its own user may steer a run without this, since guidance passes no guardrail. */
  control: boolean;
  decide(question: Partial<Pick<Question, "kind" | "approvers">>): boolean;
}

/** A scope says what kind of thing a caller may do, and `access` says with which workflows. Both must allow it. */
export class Permissions {
  private readonly caller: Caller;
  private readonly catalog: Catalog;
  private readonly store: Store;

  constructor(caller: Caller, catalog: Catalog, store: Store) {
    this.caller = caller;
    this.catalog = catalog;
    this.store = store;
  }

  has(scope: Scope): boolean {
    return this.caller.scopes.includes(scope);
  }

  private holds(right: Right, subject: Guarded): boolean {
    return [subject.access, ...this.catalog.rules.for(subject)].every((access) =>
      grants(access, right, this.caller),
    );
  }

  may(right: Right, workflow: DeployedWorkflow): boolean {
    return this.holds(right, guardedWorkflow(mainOf(workflow)));
  }

  workflows(right: Right): DeployedWorkflow[] {
    return [...this.catalog.workflows.values()].filter((workflow) => this.may(right, workflow));
  }

  /** One that the caller may not discover is answered like one that does not exist. */
  workflow(name: string, right: Right): DeployedWorkflow {
    const workflow = this.catalog.workflows.get(name);
    if (!workflow || !this.may("discover", workflow))
      throw new Refusal("not_found", `No workflow "${name}" is deployed.`);
    if (!this.may(right, workflow)) throw new Refusal("forbidden", `You may not ${right} "${name}".`);
    return workflow;
  }

  async onRun(run: Pick<ServedRun, "id" | "user" | "workflow">): Promise<RunRights> {
    const deployed = this.catalog.workflows.get(run.workflow);
    const subject = guardedWorkflow(deployed ? mainOf(deployed) : await this.store.snapshot(run.id));
    const { user } = this.caller;
    const isOwn = run.user === user && this.has("agent:run");
    const manages = this.holds("manage", subject);
    const observe = manages && this.has("agent:observe");
    const control = manages && this.has("agent:control");
    const approves = this.has("agent:approve") && this.holds("approve", subject);
    return {
      read: isOwn || observe,
      observe,
      cancel: isOwn || control,
      control,
      decide: ({ kind, approvers }) =>
        (approvers?.includes(user) ?? true) &&
        (kind === "pause" ? control : approves || (kind === "input" && isOwn)),
    };
  }

  /** A run that is none of the caller's business is answered like one that does not exist. */
  async run(
    id: string,
    right: Exclude<keyof RunRights, "decide">,
  ): Promise<{ run: ServedRun; rights: RunRights }> {
    const run = await this.store.served.find(id);
    const rights = run && (await this.onRun(run));
    if (run && rights?.[right]) return { run, rights };
    if (rights?.read) throw new Refusal("forbidden", `You may not ${right} run ${id}.`);
    throw new Refusal("not_found", `There is no run ${id}.`);
  }
}
