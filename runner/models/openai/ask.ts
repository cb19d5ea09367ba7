/** Every server that speaks OpenAI's chat completions: OpenAI, Azure, Ollama, LiteLLM and the rest. */
import { json } from "node:stream/consumers";
import OpenAI from "openai";
import { type Json, type JsonObject, toText, valueAt } from "../../../language/json.ts";
import type { Answer, Ending } from "../answer.ts";
import type { Ask, Tokens } from "../chat.ts";
import { type Concession, IN_WORDS_ONLY, leavingOut } from "../wire/concessions.ts";
import { exchange } from "../wire/exchange.ts";
import { type Reply, SDK_OPTIONS, type Transport } from "../wire/transport.ts";
import { type Body, bodyOf } from "./request.ts";
import { StreamedMessage } from "./streamed-message.ts";

type Outgoing = RequestInit & { transport: Transport };

const UNKNOWN = "(?:unsupported|not supported|unrecognized|unknown|not permitted|not allowed|extra)";

/** Compatible servers have reasons of their own. Any that is not listed ends a whole reply. */
const UNUSUAL_FINISHES = new Map<string | undefined, Ending["finish"]>([
  ["length", "cut"],
  ["max_tokens", "cut"],
  ["model_length", "full"],
  ["error", undefined],
  ["abort", undefined],
  ["insufficient_system_resource", undefined],
  [undefined, undefined],
]);

/** Some servers send a list of parts, with the reasoning among them. */
function textIn(content: Json | undefined): string {
  if (!Array.isArray(content)) return toText(content);
  return content
    .map((part) => (valueAt(part, ["type"]) === "text" ? toText(valueAt(part, ["text"])) : ""))
    .join("");
}

/** A gateway may answer 200 before it has heard from the model, and then send the model's error. */
async function wholeReply(response: Response): Promise<OpenAI.ChatCompletion> {
  const body = (await json(response.body as Reply["body"])) as OpenAI.ChatCompletion & { error?: object };
  if (body.error) throw new OpenAI.APIError(undefined, body.error, undefined, undefined);
  return body;
}

function renamingLimit(body: Body): Concession {
  const [sent, other] =
    body.max_tokens === undefined
      ? (["max_completion_tokens", "max_tokens"] as const)
      : (["max_tokens", "max_completion_tokens"] as const);
  return {
    refusal: new RegExp(`${UNKNOWN}.*${sent}|${sent}.*${UNKNOWN}`, "is"),
    make() {
      if (body[sent] === undefined) return undefined;
      body[other] = body[sent];
      delete body[sent];
      return `The server refused "${sent}", so "${other}" was sent. Set "max_tokens_field" to save a request.`;
    },
  };
}

function tokensOf(usage: Partial<OpenAI.CompletionUsage>): Tokens {
  const { prompt_tokens: input = 0, completion_tokens = 0, total_tokens = 0 } = usage;
  // Some servers count reasoning in the total alone.
  const output = Math.max(completion_tokens, total_tokens - input);
  return { input, output, cacheRead: usage.prompt_tokens_details?.cached_tokens ?? 0 };
}

/** Making a client costs as much as a request to a local model, so there is one, and each request brings its own way out. */
const client = new OpenAI({
  ...SDK_OPTIONS,
  fetch: (address, init) => (init as Outgoing).transport.post(address, init) as Promise<Response>,
});

async function receive(outgoing: Outgoing, baseUrl: string, body: Body, answer: Answer): Promise<Ending> {
  const options = { path: `${baseUrl}/chat/completions`, fetchOptions: outgoing as object };
  const { data: stream, response } = await client.chat.completions.create(body, options).withResponse();
  const message = new StreamedMessage();
  let reason: string | undefined;
  let tokens: Tokens | undefined;
  // Some gateways answer in one piece although a stream was asked for.
  const isWhole = response.headers.get("content-type")?.startsWith("application/json");
  const chunks = isWhole ? [await wholeReply(response)] : stream;
  for await (const { choices, usage } of chunks) {
    if (usage) tokens = tokensOf(usage);
    const choice = choices?.[0];
    if (!choice) continue;
    const delta = "delta" in choice ? choice.delta : choice.message;
    answer.write(textIn(delta?.content));
    message.add({ ...delta } as JsonObject);
    reason = choice.finish_reason || (isWhole ? "stop" : reason);
  }
  return {
    finish: UNUSUAL_FINISHES.has(reason) ? UNUSUAL_FINISHES.get(reason) : "whole",
    refusal: message.refusal || (reason === "content_filter" ? "its content filter stopped the reply." : ""),
    calls: message.calls,
    native: message.native,
    tokens,
  };
}

export const ask: Ask = (endpoint, request, channel) => {
  const body = bodyOf(endpoint, request);
  return exchange(endpoint, request, channel, {
    receive: (transport, answer) => receive({ transport }, endpoint.baseUrl, body, answer),
    concessions: [
      renamingLimit(body),
      leavingOut(body, "stream_options", /stream_options/),
      leavingOut(body, "response_format", /response_format|json_schema|json_object/, IN_WORDS_ONLY),
    ],
  });
};
