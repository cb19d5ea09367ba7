/** Every server that speaks OpenAI's chat completions: OpenAI, Azure, Ollama, LiteLLM and the rest. */
import OpenAI, { APIError } from "openai";
import { derived } from "../../language/remembered.ts";
import { Failure } from "../failure.ts";
import { MOST_ANSWER_BYTES, send } from "../http/send.ts";
import type { Channel, ChatReply, ChatRequest, ReplyForm } from "./chat.ts";
import type { Endpoint } from "./endpoint.ts";
import { explain } from "./openai-failures.ts";
import { hidingReasoning, withoutReasoning } from "./reasoning.ts";

type Body = OpenAI.ChatCompletionCreateParamsStreaming;

const IDLE_SECONDS = 120;

const clientOf = derived(
  (endpoint: Endpoint) =>
    new OpenAI({
      baseURL: endpoint.baseUrl,
      defaultQuery: endpoint.query,
      apiKey: "set below",
      maxRetries: 0,
      timeout: 2 ** 31 - 1,
      logLevel: "off",
      // The SDK's own headers are dropped: it fills them from OPENAI_* variables, whatever the address.
      fetch: (url, init) =>
        send({
          url: new URL(url as string),
          method: "POST",
          headers: { "content-type": "application/json" },
          credentials: endpoint.headers,
          body: init?.body as string,
          signal: init?.signal as AbortSignal,
        }),
    }),
);

function responseFormat(form: ReplyForm): Body["response_format"] {
  if (form.type === "text" || (form.type === "choice" && form.choices.length === 0)) return undefined;
  if (form.type === "choice") {
    const properties = { signal: { type: "string", enum: form.choices } };
    const schema = { type: "object", properties, required: ["signal"], additionalProperties: false };
    return { type: "json_schema", json_schema: { name: "choice", strict: true, schema } };
  }
  if (!form.schema) return { type: "json_object" };
  // Servers take only an object at the root. Anything else is asked for in words, and checked like the rest.
  const isObject =
    form.schema.type === "object" || (form.schema.type === undefined && form.schema.properties);
  return isObject
    ? { type: "json_schema", json_schema: { name: "reply", schema: { type: "object", ...form.schema } } }
    : undefined;
}

/** Changes the one optional part of the request that a server has refused, and says what it did. */
function adjust(body: Body, refusal: string, done: Set<string>): string | undefined {
  const isRefused = (part: string, words: RegExp): boolean =>
    !done.has(part) && words.test(refusal) && Boolean(done.add(part));
  const [sent, other] =
    body.max_tokens === undefined
      ? (["max_completion_tokens", "max_tokens"] as const)
      : (["max_tokens", "max_completion_tokens"] as const);
  const unknown = "(?:unsupported|not supported|unrecognized|unknown|not permitted|not allowed|extra)";
  if (
    body[sent] !== undefined &&
    isRefused("limit", new RegExp(`${unknown}.*${sent}|${sent}.*${unknown}`, "is"))
  ) {
    body[other] = body[sent];
    delete body[sent];
    return `The server refused "${sent}", so "${other}" was sent. Set "max_tokens_field" to save a request.`;
  }
  if (isRefused("usage", /stream_options/)) {
    delete body.stream_options;
    return 'The server refused "stream_options", so it was left out.';
  }
  if (body.response_format && isRefused("format", /response_format|json_schema|json_object/)) {
    delete body.response_format;
    return 'The server refused "response_format", so the form was asked for in words only.';
  }
  return undefined;
}

interface Received {
  text: string;
  refusal: string;
  finish?: string;
  usage?: OpenAI.CompletionUsage | null;
}

async function receive(endpoint: Endpoint, body: Body, channel: Channel): Promise<Received> {
  const { data: stream, response } = await clientOf(endpoint)
    .chat.completions.create(body, { signal: channel.signal })
    .withResponse();
  const onText = hidingReasoning((piece) => channel.onText(piece));
  const received: Received = { text: "", refusal: "" };
  const take = (
    part: { content?: string | null; refusal?: string | null } | undefined,
    finish: string | null | undefined,
  ): void => {
    received.text += part?.content ?? "";
    received.refusal += part?.refusal ?? "";
    received.finish = finish || received.finish;
    if (received.text.length > MOST_ANSWER_BYTES)
      throw new Failure("node_error", 'The reply passed 64 MB. Set "max_tokens".');
    if (part?.content) onText(part.content);
  };

  const type = response.headers.get("content-type") ?? "";
  if (type.includes("html")) {
    await response.body?.cancel();
    throw new Failure(
      "resource_unavailable",
      `${endpoint.baseUrl} answered with a web page. Check "api_base": it often ends in /v1.`,
    ).at(endpoint.origin);
  }
  if (type.startsWith("application/json")) {
    // Some gateways answer in one piece although a stream was asked for.
    const whole = (await response.json()) as Partial<OpenAI.ChatCompletion>;
    take(whole.choices?.[0]?.message, whole.choices?.[0] && (whole.choices[0].finish_reason ?? "stop"));
    return { ...received, usage: whole.usage };
  }
  let idle: NodeJS.Timeout | undefined;
  try {
    for await (const chunk of stream) {
      idle = idle?.refresh() ?? setTimeout(() => stream.controller.abort(), IDLE_SECONDS * 1000);
      take(chunk.choices?.[0]?.delta, chunk.choices?.[0]?.finish_reason);
      received.usage = chunk.usage ?? received.usage;
    }
  } finally {
    clearTimeout(idle);
  }
  return received;
}

function replyOf(
  { text: whole, refusal, finish, usage }: Received,
  endpoint: Endpoint,
  notes: string[],
): ChatReply {
  const who = `The model "${endpoint.name}"`;
  if (finish === undefined || finish === "error") {
    throw new Failure(
      "resource_unavailable",
      `${who} stopped before it finished its reply. Add "retry" to the step.`,
      { cause: "server_error" },
    );
  }
  if (refusal !== "" || finish === "content_filter") {
    throw new Failure("node_error", `${who} refused: ${refusal || "its content filter stopped the reply."}`);
  }
  const isCut = finish === "length";
  if (isCut) notes.push('The reply was cut at "max_tokens".');
  const tokens = usage
    ? { input: usage.prompt_tokens ?? 0, output: usage.completion_tokens ?? 0 }
    : undefined;
  return { text: withoutReasoning(whole), isCut, tokens, notes };
}

export async function askOpenAi(
  endpoint: Endpoint,
  request: ChatRequest,
  channel: Channel,
): Promise<ChatReply> {
  const { max_tokens: limit, ...sampling } = request.sampling;
  const body: Body = {
    model: endpoint.model,
    messages: request.messages as Body["messages"],
    ...sampling,
    [endpoint.maxTokensField]: limit,
    response_format: responseFormat(request.form),
    stream: true,
    stream_options: { include_usage: true },
  };
  const notes: string[] = [];
  const adjusted = new Set<string>();
  for (;;) {
    try {
      return replyOf(await receive(endpoint, body, channel), endpoint, notes);
    } catch (error) {
      const isRefusal = error instanceof APIError && (error.status === 400 || error.status === 422);
      const note = isRefusal ? adjust(body, error.message, adjusted) : undefined;
      if (note === undefined) throw explain(error, endpoint, request);
      notes.push(note);
    }
  }
}
