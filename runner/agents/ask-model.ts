import { samplingFields } from "../../language/documents/agent-model.ts";
import { asList, type Json } from "../../language/json.ts";
import type { Retry } from "../../language/steps/definition.ts";
import { noUsage } from "../../protocol/run-state.ts";
import { Failure } from "../failure.ts";
import {
  type AssistantMessage,
  type ChatRequest,
  chat,
  type Message,
  type Sampling,
} from "../models/chat.ts";
import { type Endpoint, servedBy } from "../models/endpoint.ts";
import type { StepContext } from "../steps/executor.ts";

const DEFAULT_TIMEOUT_SECONDS = 300;

export type ModelReply = Pick<AssistantMessage, "calls" | "native"> & {
  text: string;
  cut: boolean;
  tokens: number;
};

export interface ModelSettings extends Sampling {
  model?: string;
  timeout?: number;
  retry?: Retry;
}

export interface ModelQuestion<Result> extends Pick<ChatRequest, "messages" | "form" | "tools"> {
  settings: ModelSettings;
  /** Tried after the model's own `fallback`. */
  fallback?: string[];
  /** The messages that the journal does not have yet. All of them, if absent. */
  news?: Message[];
  /** The reply is not shown as it streams. */
  isQuiet?: boolean;
  /** A test's stand-in for the model. */
  scripted?: Pick<ModelReply, "text" | "calls">;
  accept(reply: ModelReply): Result;
}

function samplingIn(settings: Sampling): Sampling {
  return Object.fromEntries(Object.entries(settings).filter(([key]) => Object.hasOwn(samplingFields, key)));
}

function askOne<Result>(
  context: StepContext,
  endpoint: Endpoint,
  question: ModelQuestion<Result>,
): Promise<Result> {
  const { settings, messages, form, tools, news = messages, isQuiet } = question;
  const own = samplingIn(settings);
  const sampling = { ...samplingIn(endpoint.spec), ...own };
  return context.call({
    request: {
      model: endpoint.name,
      messages: news,
      ...(tools && { tools: tools.map(({ name }) => name) }),
      ...(isQuiet && { judging: true }),
      ...sampling,
    } as Json,
    timeoutSeconds: settings.timeout ?? endpoint.spec.timeout ?? DEFAULT_TIMEOUT_SECONDS,
    retry: settings.retry,
    mock: endpoint.spec.provider === "mock",
    isLocal: endpoint.spec.provider === "mock",
    details: () => ({
      served_by: servedBy(endpoint),
      form: form.type === "text" ? undefined : { ...form, sample: undefined },
      // Described once, and not again with each round of results.
      ...(tools && !messages.some(({ role }) => role === "tool") && { tools }),
    }),
    async send(channel) {
      const request = { messages, sampling, form, tools, overridden: Object.keys(own) };
      const { text, isCut, calls, native, usage, notes } = await chat(
        endpoint,
        request,
        isQuiet ? { ...channel, onText: () => undefined } : channel,
      );
      const response: ModelReply = {
        text,
        cut: isCut,
        tokens: usage.total_tokens,
        ...(calls?.length && { calls }),
        ...(native && { native }),
      };
      return { response, usage, note: notes.join(" ") || undefined };
    },
    accept: (reply) => question.accept(reply),
  });
}

/** Another model may do better only where this one gave no answer at all. */
function isUnavailable(thrown: unknown): boolean {
  return (
    thrown instanceof Failure &&
    ["resource_unavailable", "resource_denied", "timeout"].includes(thrown.detail.code)
  );
}

/** Asks a step's model and, while that is unavailable, each of its fallbacks. */
export async function askModel<Result>(
  context: StepContext,
  question: ModelQuestion<Result>,
): Promise<Result> {
  const { scripted, settings, fallback = [] } = question;
  if (scripted) {
    return context.call({
      request: { model: "scripted by the test", messages: question.news ?? question.messages } as Json,
      timeoutSeconds: DEFAULT_TIMEOUT_SECONDS,
      isLocal: true,
      send: () => Promise.resolve({ response: { ...scripted, cut: false, tokens: 0 }, usage: noUsage() }),
      accept: (reply) => question.accept(reply),
    });
  }
  const first = settings.model ?? "default";
  const withFallbacks = new Set([first]);
  const follow = (): void => {
    for (const name of withFallbacks)
      for (const next of asList(context.resources.modelSpec(name).fallback)) withFallbacks.add(next);
  };
  follow();
  for (const name of fallback) withFallbacks.add(name);
  follow();

  const last = [...withFallbacks].at(-1);
  let firstFailure: Failure | undefined;
  for (const name of withFallbacks) {
    // A missing key is for the author to fix, so no fallback hides it.
    const endpoint = context.resources.model(name);
    try {
      return await askOne(context, endpoint, question);
    } catch (thrown) {
      if (!isUnavailable(thrown)) throw thrown;
      firstFailure ??= thrown as Failure;
      if (name === last && name !== first) {
        throw Failure.from({
          ...firstFailure.detail,
          message: `${firstFailure.message} Its fallback failed too: ${(thrown as Failure).message}`,
        });
      }
    }
  }
  throw firstFailure;
}
