import { type Json, type JsonObject, toText } from "../../language/json.ts";
import { namedValues } from "../../language/steps/definition.ts";
import { resultName } from "../../language/names.ts";
import type { AutonomousStep } from "../../language/steps/autonomous-agent.ts";
import { offerOf } from "../../language/steps/tools.ts";
import { isWrite } from "../../language/steps/step.ts";
import { didYouMean, quoteAll } from "../../language/suggest.ts";
import { conditionHolds } from "../../language/templates/render.ts";
import { expiryIn } from "../engine/approvals.ts";
import { withArguments } from "../engine/names.ts";
import { Failure, survivable } from "../failure.ts";
import type { Message, ToolCall } from "../models/chat.ts";
import type { StepContext } from "../steps/executor.ts";
import { fitArguments, readArguments } from "./arguments.ts";
import type { AgentTool } from "./toolbox.ts";

const LONGEST_RESULT = 20_000;

type Middleware = NonNullable<AutonomousStep["agent"]["middleware"]>;
type Answer = { content: string; isError?: boolean; names?: Record<string, Json> };

/** Carries out the calls of one agent's model, and answers each. What the model can put right goes back to it. */
export class ToolCalls {
  /** What the tools with `writes_context` have written. */
  readonly names: Record<string, Json> = {};
  /** The calls so far, by tool, refused ones too. */
  readonly counts = new Map<string, number>();
  private readonly tools: Map<string, AgentTool>;
  private readonly middleware: Middleware;
  private readonly context: StepContext;
  private readonly screen: (text: string) => string;
  /** The tools that have made a write with an unknown outcome. */
  private readonly inDoubt = new Set<string>();
  private total = 0;

  constructor(
    tools: Map<string, AgentTool>,
    middleware: Middleware,
    context: StepContext,
    screen: (text: string) => string,
  ) {
    this.tools = tools;
    this.middleware = middleware;
    this.context = context;
    this.screen = screen;
  }

  /** Calls that only read are made side by side. Otherwise each waits for the one before. */
  async answer(calls: ToolCall[], turn: number): Promise<Message[]> {
    const make = (call: ToolCall, index: number): Promise<Answer> =>
      this.make(call, `${turn}.${index + 1}`).catch((thrown: unknown) => ({
        content: survivable(thrown).message,
        isError: true,
      }));
    const isHarmless = ({ name }: ToolCall): boolean =>
      this.tools.get(name)?.isRead === true && !this.tools.get(name)?.entry.approval;
    const answers: Answer[] = [];
    if (calls.every(isHarmless)) answers.push(...(await Promise.all(calls.map(make))));
    else for (const [index, call] of calls.entries()) answers.push(await make(call, index));

    return calls.map(({ id, name }, index) => {
      const { content, isError, names } = answers[index] as Answer;
      Object.assign(this.names, names);
      return {
        role: "tool",
        callId: id,
        name,
        content: this.shortened(content),
        ...(isError && { isError }),
      };
    });
  }

  /** The model is never sent a credential that a tool has echoed. */
  private shortened(content: string): string {
    const { max_result_length: longest = LONGEST_RESULT } = this.middleware;
    const text = this.screen(this.context.resources.masker.text(content, "credentials"));
    if (text.length <= longest) return text;
    return `${text.slice(0, longest).toWellFormed()}\n[Cut: ${text.length - longest} more characters are not shown.]`;
  }

  private async make({ name, arguments: written }: ToolCall, slot: string): Promise<Answer> {
    const number = (this.counts.get(name) ?? 0) + 1;
    this.counts.set(name, number);
    const tool = this.tools.get(name);
    if (!tool) {
      const known = [...this.tools.keys()];
      throw new Failure(
        "invalid_input",
        didYouMean(`No tool is named "${name}".`, name, known, `The tools are ${quoteAll(known, 50)}.`)
          .message,
      );
    }
    const { max_tool_calls = Infinity, max_calls_per_tool = Infinity } = this.middleware;
    const { node, entry, kind } = tool;
    if (
      ++this.total > max_tool_calls ||
      number > Math.min(max_calls_per_tool, node?.step.typed?.data.max_visits ?? Infinity)
    ) {
      throw new Failure(
        "node_error",
        "This call was not made: its limit is reached. Answer with what you have.",
      );
    }

    const proposed = readArguments(written, tool.parameters);
    const { args, note } = await this.approved(tool, proposed, number);
    try {
      // Read from the names, where the debugger may have changed them.
      const work = (context: StepContext): Json | Promise<Json> =>
        tool.run?.(context.names.get("args") as JsonObject, context) ?? null;
      const { result = null } = await this.context.runTool({
        slot,
        name: node?.id ?? name,
        kind,
        tool: node ? undefined : (offerOf(entry)?.id ?? name),
        args,
        number,
        settings: entry,
        node,
        work,
      });
      const lent =
        node && entry.writes_context
          ? [[resultName(node.id), result], ...namedValues(node.step.names, result)]
          : [];
      return { content: note + (toText(result) || "Done."), names: Object.fromEntries(lent) as JsonObject };
    } catch (thrown) {
      if (survivable(thrown).outcome_unknown) this.inDoubt.add(name);
      throw thrown;
    }
  }

  private needsApproval({ entry: { approval } }: AgentTool, args: JsonObject): boolean {
    if (typeof approval !== "object" || approval.when === undefined) return Boolean(approval);
    try {
      return conditionHolds(approval.when, withArguments(this.context.names, args));
    } catch {
      // A condition that cannot be tested must not let the call through.
      return true;
    }
  }

  /** Otherwise a person would approve a call, and only then learn that it cannot be made. */
  private refusalWarning({ node, kind, isRead }: AgentTool): string {
    const mayWrite = node ? isWrite(node.step) : !isRead && (kind === "MCP" || kind === "A2A");
    return mayWrite && !this.context.allowsSideEffects && !this.context.isTest
      ? " This run does not allow side effects, so it will fail if the call makes a change."
      : "";
  }

  private async approved(
    tool: AgentTool,
    args: JsonObject,
    number: number,
  ): Promise<{ args: JsonObject; note: string }> {
    const { context } = this;
    const { name, entry, node } = tool;
    const isInDoubt = this.inDoubt.has(name);
    if (!isInDoubt && !this.needsApproval(tool, args)) return { args, note: "" };

    const { timeout, approvers, editable = true } = typeof entry.approval === "object" ? entry.approval : {};
    const warning = isInDoubt
      ? " Its last call may or may not have taken effect: check before you approve."
      : this.refusalWarning(tool);
    const scripted = (node && context.mockOf(node.id, number)?.approval) ?? context.mock?.approval;
    const { decision, comment, values } = await context.ask(
      {
        kind: "tool",
        message: `Call ${name} with ${JSON.stringify(args)}?${warning}`,
        ...(editable && { form: tool.parameters, values: args }),
        expires_at: expiryIn(timeout),
        approvers,
      },
      scripted && { decision: scripted, by: "test", comment: "" },
    );
    if (decision === "rejected")
      throw new Failure("node_error", `A person rejected this call, so it was not made. ${comment}`.trim());
    this.inDoubt.delete(name);
    const edited = values === undefined ? args : fitArguments(values, tool.parameters);
    const isEdited = JSON.stringify(edited) !== JSON.stringify(args);
    const notes = [
      isEdited && `A person changed the arguments to ${JSON.stringify(edited)}.`,
      comment && `The person who approved it said: ${comment}`,
    ];
    return {
      args: edited,
      note: notes
        .filter(Boolean)
        .map((note) => `${note}\n`)
        .join(""),
    };
  }
}
