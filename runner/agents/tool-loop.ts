import type { ScriptedTurn } from "../../language/documents/tests.ts";
import type { WorkflowSpec } from "../../language/documents/workflow.ts";
import { rootOf } from "../../language/graph/workflow.ts";
import { type Json, toText } from "../../language/json.ts";
import type { AutonomousStep } from "../../language/steps/autonomous-agent.ts";
import { renderText } from "../../language/templates/render.ts";
import { Failure, limitFailure, parseFailure } from "../failure.ts";
import { maskPii } from "../guards/pii.ts";
import type { Message } from "../models/chat.ts";
import type { StepContext, StepOutput } from "../steps/executor.ts";
import { askModel, type ModelReply } from "./ask-model.ts";
import { endingIn, FINISH_KIND } from "./outcome.ts";
import { paragraphs, recalled, userMessage } from "./prompt.ts";
import { Supervisor } from "./supervisor.ts";
import { ToolCalls } from "./tool-calls.ts";
import type { AgentTool } from "./toolbox.ts";

const DEFAULT_TURNS = 8;
const CLEARED = "[This result was cleared to save room. Call the tool again if you need it.]";

/** One visit of an AutonomousAgent: its model's turns, with the tools' answers and any supervision between them. */
export class ToolLoop {
  private readonly agent: AutonomousStep["agent"];
  private readonly context: StepContext;
  private readonly tools: Map<string, AgentTool>;
  private readonly calls: ToolCalls;
  private readonly supervisor: Supervisor | undefined;
  private readonly outcomes: string[];
  /** The name that the model knows the finishing tool by. */
  private readonly finish: string | undefined;
  private readonly messages: Message[];
  /** Where this visit's own messages begin, after the instructions and the memory. */
  private readonly taskAt: number;
  private journaled = 0;
  private tokens = 0;

  constructor({ agent }: AutonomousStep, tools: Map<string, AgentTool>, context: StepContext) {
    this.agent = agent;
    this.context = context;
    this.tools = tools;
    this.outcomes = agent.outcome?.enum ?? [];
    this.finish = [...tools.values()].find(({ kind }) => kind === FINISH_KIND)?.name;
    const { middleware = {} } = agent;
    const { mask_pii: kinds } = middleware;
    const screen = (text: string): string => (kinds ? maskPii(text, kinds) : text);
    this.calls = new ToolCalls(tools, middleware, context, screen);
    const spec = rootOf(context.workflow).spec.supervisor as WorkflowSpec["supervisor"];
    this.supervisor = spec && new Supervisor(spec, context);

    const instructions = paragraphs([
      renderText(agent.steering, context.names),
      ...(agent.steering_files ?? []).map((path) => context.file(path).trim()),
      this.finish === undefined
        ? ""
        : `When you are done, call "${this.finish}" with one of the outcomes: ${this.outcomes.join(", ")}.`,
    ]);
    const conversation = [...recalled(agent, context, tools.size > 0), userMessage(agent, context.names)];
    this.messages = [
      { role: "system", content: instructions },
      ...conversation.map((message) => ({ ...message, content: screen(message.content) })),
    ];
    this.taskAt = this.messages.length - 1;
  }

  async run(): Promise<StepOutput> {
    const { max_iterations = DEFAULT_TURNS, token_budget } = this.agent;
    for (let turn = 1; turn <= max_iterations; turn++) {
      await this.heedControls(turn);
      const { text, calls = [], native, tokens } = await this.takeTurn(turn);
      this.tokens += tokens;
      const ending = this.endingOf(text, calls);
      if (ending) return { ...ending, ...this.leftBehind() };
      // Checked before the calls are made, since nothing could be done with their results.
      if (this.tokens >= (token_budget ?? Infinity)) {
        throw limitFailure(
          "budget_exceeded",
          `The agent used ${this.tokens} tokens without finishing, and its "token_budget" is ${token_budget}.`,
        );
      }
      this.messages.push({
        role: "assistant",
        content: text,
        ...(calls.length > 0 && { calls }),
        ...(native && { native }),
      });
      if (calls.length > 0) this.messages.push(...(await this.answer(calls, turn)));
      else
        this.messages.push({
          role: "user",
          content: `If you are done, call "${this.finish}" with your outcome and final answer.`,
        });
    }
    throw limitFailure(
      "max_iterations",
      `The agent had not finished after ${max_iterations} turns. Raise "max_iterations", or route it.`,
    );
  }

  private answer(calls: NonNullable<ModelReply["calls"]>, turn: number): Promise<Message[]> {
    const [only] = calls;
    if (calls.length > 1 || !only || only.name !== this.finish) return this.calls.answer(calls, turn);
    const content = `"outcome" must be one of: ${this.outcomes.join(", ")}.`;
    return Promise.resolve([{ role: "tool", callId: only.id, name: only.name, content, isError: true }]);
  }

  private endingOf(
    text: string,
    calls: NonNullable<ModelReply["calls"]>,
  ): { signal?: string; result: Json } | undefined {
    const [call, other] = calls;
    if (!call) return this.finish === undefined ? { result: text } : endingIn(text, this.outcomes, text);
    return call.name === this.finish && !other ? endingIn(call.arguments, this.outcomes, text) : undefined;
  }

  private leftBehind(): Pick<StepOutput, "names" | "remember"> {
    const { memory } = this.agent;
    const exchanges = this.messages
      .slice(this.taskAt)
      .filter((message) => message.role === "tool" || "calls" in message);
    const { names } = this.calls;
    return {
      ...(Object.keys(names).length > 0 && { names }),
      ...(memory && { remember: { key: memory.key ?? "", exchanges: exchanges as Json[] } }),
    };
  }

  private takeTurn(turn: number): Promise<ModelReply> {
    const { agent, messages, context } = this;
    const news = messages
      .slice(this.journaled)
      .filter(({ role }, index) => this.journaled === 0 || index > 0 || role !== "assistant");
    this.journaled = messages.length;
    const script = context.mock?.turns;
    return askModel(context, {
      settings: agent,
      fallback: agent.middleware?.fallback,
      messages: this.trimmed(),
      news,
      form: { type: "text" },
      tools:
        this.tools.size > 0
          ? Array.from(this.tools.values(), ({ name, description, parameters }) => ({
              name,
              description,
              parameters,
            }))
          : undefined,
      scripted: script && this.scripted(script[turn - 1], turn),
      accept(reply) {
        if (reply.cut) throw parseFailure('The model\'s turn was cut off. Raise "max_tokens".');
        return reply;
      },
    });
  }

  /** A result is emptied but never removed, since a provider refuses a call that has no answer. */
  private trimmed(): Message[] {
    const { keep_tool_results: keep = Infinity } = this.agent.middleware ?? {};
    const unread = this.messages.findLastIndex(({ role }) => role === "assistant");
    let left = this.messages.filter(({ role }) => role === "tool").length;
    return this.messages.map((message, index) =>
      message.role === "tool" && left-- > keep && index < unread ? { ...message, content: CLEARED } : message,
    );
  }

  private scripted(turn: ScriptedTurn | undefined, number: number): Pick<ModelReply, "text" | "calls"> {
    if (!turn)
      throw new Failure(
        "invalid_graph",
        `The test scripts ${number - 1} turns, and the agent took another. End them with a "signal" or a "result".`,
      );
    const { call, args = {}, signal = this.outcomes[0], result = "" } = turn;
    if (call === undefined && this.finish === undefined) return { text: toText(result) };
    const name =
      call === undefined
        ? (this.finish ?? "")
        : ([...this.tools.values()].find(({ node }) => node?.id === call)?.name ?? call);
    return {
      text: "",
      calls: [
        {
          id: `call_${number}`,
          name,
          arguments: JSON.stringify(call === undefined ? { outcome: toText(signal), result } : args),
        },
      ],
    };
  }

  private async heedControls(turn: number): Promise<void> {
    const { max_iterations = DEFAULT_TURNS, token_budget } = this.agent;
    const turns = turn - 1;
    const budgetFraction = token_budget ? this.tokens / token_budget : turns / max_iterations;
    const verdict =
      turns > 0
        ? await this.supervisor?.review({
            turns,
            budgetFraction,
            calls: this.calls.counts,
            messages: this.messages.slice(this.taskAt),
          })
        : undefined;
    const steer = (by: string, message: string): unknown =>
      message !== "" && this.messages.push({ role: "user", content: `Guidance from ${by}: ${message}` });
    const aborted = (by: string, message: string): Failure =>
      limitFailure("aborted", `The agent was aborted by ${by}. ${message}`.trim());

    const controls = await this.context.controls(turn, verdict);
    const abort = controls.find(({ action }) => action === "abort");
    if (abort) throw aborted(abort.by, abort.message);
    for (const { action, by, message } of controls) if (action === "steer") steer(by, message);
    const pause = controls.find(({ action }) => action === "pause");
    if (!pause) return;
    const { decision, by, comment } = await this.context.ask({
      kind: "pause",
      message: `Paused by ${pause.by}. ${pause.message}`.trim(),
    });
    if (decision === "rejected") throw aborted(by, comment);
    steer(by, comment);
  }
}
