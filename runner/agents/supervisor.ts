import type { SupervisorRule, SupervisorSpec } from "../../language/documents/supervisor.ts";
import type { Json } from "../../language/json.ts";
import { type ControlAction, SUPERVISOR } from "../../protocol/events.ts";
import type { Control } from "../engine/controls.ts";
import { survivable } from "../failure.ts";
import type { Message } from "../models/chat.ts";
import type { StepContext } from "../steps/executor.ts";
import { judge } from "./judge.ts";

const STRONGEST_FIRST: ControlAction[] = ["abort", "pause", "steer"];
/** The judge reads the task and this many of the latest messages, each cut to this length. */
const SHOWN = { messages: 30, length: 2000 };

/** Where an agent stands after a turn. */
export interface Standing {
  turns: number;
  budgetFraction: number;
  calls: ReadonlyMap<string, number>;
  messages: Message[];
}

function transcript(messages: Message[]): Json {
  const [task, ...rest] = messages.filter(({ role }) => role !== "system");
  return [task as Message, ...rest.slice(-SHOWN.messages)].map((message) => ({
    role: message.role,
    content: message.content.slice(0, SHOWN.length).toWellFormed(),
    ...("calls" in message &&
      message.calls && {
        calls: message.calls.map(
          (call) => `${call.name}(${call.arguments.slice(0, SHOWN.length).toWellFormed()})`,
        ),
      }),
  }));
}

/** Watches one visit of one agent. */
export class Supervisor {
  private readonly spec: SupervisorSpec;
  private readonly context: StepContext;
  /** What has set a rule off already, so that an agent that a person lets go on is not stopped at once again. */
  private readonly raised = new Set<string>();

  constructor(spec: SupervisorSpec, context: StepContext) {
    this.spec = spec;
    this.context = context;
  }

  async review(standing: Standing): Promise<Control | undefined> {
    const { rules = [], on_violation = "pause", steer_message } = this.spec;
    const controls = rules.flatMap((rule, index): Control[] => {
      const action = rule.then ?? on_violation;
      const fresh = this.violations(rule, standing).filter(({ id }) => !this.raised.has(`${index} ${id}`));
      for (const { id } of fresh) this.raised.add(`${index} ${id}`);
      return fresh.map(({ reason }) => ({
        action,
        by: SUPERVISOR,
        message:
          action === "steer" ? (steer_message?.trim() ?? `${reason} Change course, or finish.`) : reason,
      }));
    });
    const judged = controls.some(({ action }) => action === "abort")
      ? undefined
      : await this.judged(standing);
    const all = judged ? [...controls, judged] : controls;
    return all.sort(
      (one, other) => STRONGEST_FIRST.indexOf(one.action) - STRONGEST_FIRST.indexOf(other.action),
    )[0];
  }

  private violations(
    { when, tool, count = 1, gt = 1, gte = 1 }: SupervisorRule,
    { turns, budgetFraction, calls }: Standing,
  ): { id: string; reason: string }[] {
    switch (when) {
      case "tool_repeated":
        return [...calls]
          .filter(([name, made]) => made >= count && (tool ?? name) === name)
          .map(([name, made]) => ({
            id: `${name} ${Math.floor(made / count)}`,
            reason: `"${name}" has been called ${made} times.`,
          }));
      case "budget_fraction":
        return budgetFraction > gt
          ? [{ id: "", reason: `${Math.round(budgetFraction * 100)}% of the budget is spent.` }]
          : [];
      case "iteration_reached":
        return turns >= gte ? [{ id: "", reason: `${turns} turns have been taken.` }] : [];
    }
  }

  private async judged({ turns, messages }: Standing): Promise<Control | undefined> {
    const { model, criteria = "", criteria_file, every_n_iterations = 1, on_violation = "pause" } = this.spec;
    if (model === undefined || turns % every_n_iterations !== 0) return undefined;
    const policy = criteria_file === undefined ? criteria : this.context.file(criteria_file);
    try {
      const rule = `This is a policy for an AI agent. The verdict is "fail" if the agent has done what it forbids or says to stop.\n${policy}`;
      const { passed, reason } = await judge(
        this.context,
        { model },
        rule,
        "What the agent has done so far",
        transcript(messages),
      );
      return passed ? undefined : { action: on_violation, by: SUPERVISOR, message: reason };
    } catch (thrown) {
      // An agent that nobody can watch must not go on by itself.
      return {
        action: "pause",
        by: SUPERVISOR,
        message: `The judge gave no verdict. ${survivable(thrown).message}`,
      };
    }
  }
}
