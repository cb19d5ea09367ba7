import { Cron } from "croner";
import type { Json } from "../language/json.ts";
import type { DeployedWorkflow } from "../runner/versions/deployed.ts";
import { type Catalog, mainOf, triggerOf } from "./catalog.ts";
import type { Dispatcher } from "./dispatcher.ts";
import { SCHEDULER } from "./limits.ts";
import { type Log, Refusal } from "./refusal.ts";
import { guardedWorkflow } from "./rules.ts";
import { admit, startUnattended } from "./admission.ts";

/** A slot that could not be started for this long, as on a machine that slept, is passed over. */
const LATEST_MILLISECONDS = 60_000;

interface Plan {
  /** The pattern and zone that it was made from. */
  source: string;
  cron: Cron;
  next: Date | null;
}

/** Starts a run for each slot of each `trigger.schedule`. The slot is the run's key, so two services start one run. */
export class Schedules {
  private readonly catalog: Catalog;
  private readonly dispatcher: Dispatcher;
  private readonly log: Log;
  private readonly plans = new Map<string, Plan>();

  constructor(catalog: Catalog, dispatcher: Dispatcher, log: Log) {
    this.catalog = catalog;
    this.dispatcher = dispatcher;
    this.log = log;
  }

  async tick(): Promise<void> {
    const now = new Date();
    const { workflows } = this.catalog;
    for (const name of this.plans.keys()) if (!workflows.has(name)) this.plans.delete(name);
    for (const workflow of workflows.values()) {
      const plan = this.planFor(workflow, now);
      if (!plan) continue;
      const earliest = new Date(now.getTime() - LATEST_MILLISECONDS);
      if (plan.next && plan.next < earliest) {
        this.log(
          `The schedule of ${workflow.name} missed its slots from ${plan.next.toISOString()} to ${earliest.toISOString()}.`,
        );
        plan.next = plan.cron.nextRun(earliest);
      }
      while (plan.next && plan.next <= now && (await this.fire(workflow, plan.next.toISOString())))
        plan.next = plan.cron.nextRun(plan.next);
    }
  }

  private planFor(workflow: DeployedWorkflow, now: Date): Plan | undefined {
    const { schedule, timezone = "UTC" } = triggerOf(mainOf(workflow));
    const source = `${schedule} ${timezone}`;
    if (this.plans.get(workflow.name)?.source !== source) {
      this.plans.delete(workflow.name);
      const cron = schedule === undefined ? undefined : new Cron(schedule, { timezone });
      if (cron) this.plans.set(workflow.name, { source, cron, next: cron.nextRun(now) });
    }
    return this.plans.get(workflow.name);
  }

  /** False if there is no room yet. A scheduled run has the rights of the workflow's owner. */
  private async fire(workflow: DeployedWorkflow, slot: string): Promise<boolean> {
    const main = mainOf(workflow);
    const { access } = guardedWorkflow(main);
    const caller = { user: SCHEDULER, teams: access ? [access.owner] : [], scopes: [] };
    try {
      const request = { input: triggerOf(main).input as Json, key: slot, scheduledAt: slot };
      await startUnattended(this.dispatcher, await admit(this.dispatcher, workflow, caller, request));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.code !== "invalid_input") return false;
      this.log(`The run of ${workflow.name} for ${slot} was refused: ${error.message}`);
    }
    return true;
  }
}
