import { toText } from "../../language/json.ts";
import { type AgentStep, replyFormat } from "../../language/steps/agent.ts";
import { askModel } from "../agents/ask-model.ts";
import { choicesOf, formOf, messagesOf, sampleSchema } from "../agents/prompt.ts";
import { readReply, signalIn } from "../agents/reply.ts";
import { sampleOf } from "../models/mock.ts";
import type { Executor } from "./executor.ts";

export const agent: Executor<AgentStep> = {
  async run(step, context) {
    const { memory } = step.agent;
    const form = formOf(step);
    const messages = messagesOf(step, form, context);
    const output = await askModel(context, {
      settings: step.agent,
      messages,
      form,
      accept: (reply) => readReply(step, reply),
    });
    return memory ? { ...output, remember: { key: memory.key ?? "" } } : output;
  },

  standIn(step, mock) {
    const given = mock.signal === undefined ? undefined : toText(mock.signal);
    const format = replyFormat(step);
    let { result } = mock;
    if (result === undefined && format === "json") result = sampleOf(sampleSchema(step, given));
    else if (result === undefined) result = format === "signal" ? (given ?? choicesOf(step)[0] ?? "") : "";
    return { result, signal: given ?? signalIn(step, result) };
  },
};
