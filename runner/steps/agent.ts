import { toText } from "../../language/json.ts";
import { type AgentStep, modelName, replyFormat } from "../../language/steps/agent.ts";
import { chat, type Sampling } from "../models/chat.ts";
import { sampleOf } from "../models/mock.ts";
import { choicesOf, formOf, messagesOf, sampleSchema } from "../models/prompt.ts";
import { readReply, signalIn } from "../models/reply.ts";
import type { Executor } from "./executor.ts";

const DEFAULT_TIMEOUT_SECONDS = 300;

function samplingIn({ temperature, top_p, max_tokens, reasoning }: Sampling): Sampling {
  return Object.fromEntries(
    Object.entries({ temperature, top_p, max_tokens, reasoning }).filter(([, value]) => value !== undefined),
  );
}

export const agent: Executor<AgentStep> = {
  run(step, context) {
    const endpoint = context.resources.model(modelName(step));
    const form = formOf(step);
    const messages = messagesOf(step, form, context.names);
    const own = samplingIn(step.agent);
    const sampling = { ...samplingIn(endpoint.spec), ...own };
    return context.call({
      request: { model: endpoint.name, messages, ...sampling },
      timeoutSeconds: step.agent.timeout ?? endpoint.spec.timeout ?? DEFAULT_TIMEOUT_SECONDS,
      retry: step.agent.retry,
      mock: endpoint.spec.provider === "mock",
      async send(channel) {
        const { text, isCut, usage, notes } = await chat(
          endpoint,
          { messages, sampling, form, overridden: Object.keys(own) },
          channel,
        );
        return { response: { text, cut: isCut }, usage, note: notes.join(" ") || undefined };
      },
      accept: (response) => readReply(step, response),
    });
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
