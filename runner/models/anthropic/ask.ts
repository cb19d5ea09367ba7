import Anthropic from "@anthropic-ai/sdk";
import type { Json } from "../../../language/json.ts";
import type { Answer, Ending } from "../answer.ts";
import type { Ask, Tokens } from "../chat.ts";
import { argumentsIn } from "../history.ts";
import { exchange } from "../wire/exchange.ts";
import { SDK_OPTIONS } from "../wire/transport.ts";
import { concessionsFor } from "./concessions.ts";
import { apiVersionFor, type Body, bodyOf } from "./request.ts";

const FINISHES: Partial<Record<Anthropic.StopReason, Ending["finish"]>> = {
  end_turn: "whole",
  stop_sequence: "whole",
  tool_use: "whole",
  max_tokens: "cut",
  model_context_window_exceeded: "full",
  schema_enforcement_failed: "malformed",
};

/** A block of the reply, and for a call the text of its arguments so far. */
type Draft = { block: Anthropic.ContentBlock; written: string };

function extend(draft: Draft | undefined, delta: Anthropic.RawContentBlockDelta): void {
  if (!draft) return;
  const { block } = draft;
  if (delta.type === "input_json_delta") draft.written += delta.partial_json;
  else if (delta.type === "text_delta" && block.type === "text") block.text += delta.text;
  else if (delta.type === "thinking_delta" && block.type === "thinking") block.thinking += delta.thinking;
  else if (delta.type === "signature_delta" && block.type === "thinking") block.signature = delta.signature;
}

/** Each count is the latest that was given. `input_tokens` leaves out what the cache held or took. */
function tokensOf(reports: Partial<Anthropic.MessageDeltaUsage>[]): Tokens {
  const latest = (name: Extract<keyof Anthropic.MessageDeltaUsage, `${string}_tokens`>): number =>
    reports.findLast((report) => report[name])?.[name] ?? 0;
  const [cacheRead, cacheWrite] = [latest("cache_read_input_tokens"), latest("cache_creation_input_tokens")];
  const input = latest("input_tokens") + cacheRead + cacheWrite;
  return { input, output: latest("output_tokens"), cacheRead, cacheWrite };
}

async function receive(client: Anthropic, body: Body, answer: Answer): Promise<Ending> {
  const drafts = new Map<number, Draft>();
  const reports: Partial<Anthropic.MessageDeltaUsage>[] = [];
  let stop: Partial<Anthropic.RawMessageDeltaEvent.Delta> = {};
  const hasOutputConfig = Object.values(body.output_config).some(Boolean);
  const sent = { ...body, output_config: hasOutputConfig ? body.output_config : undefined };
  for await (const event of await client.messages.create(sent)) {
    const usage = event.type === "message_start" ? event.message.usage : "usage" in event && event.usage;
    if (usage) reports.push(usage);
    if (event.type === "message_delta") stop = event.delta;
    else if (event.type === "content_block_start") {
      drafts.set(event.index, { block: event.content_block, written: "" });
      if (event.content_block.type === "text") answer.write(event.content_block.text);
    } else if (event.type === "content_block_delta") {
      extend(drafts.get(event.index), event.delta);
      if (event.delta.type === "text_delta") answer.write(event.delta.text);
    }
  }

  const calls: Ending["calls"] = [];
  for (const { block, written } of drafts.values()) {
    if (block.type !== "tool_use") continue;
    calls.push({ id: block.id, name: block.name, arguments: written || JSON.stringify(block.input ?? {}) });
    block.input = argumentsIn(written) ?? block.input;
  }
  const { stop_reason: reason, stop_details: details } = stop;
  return {
    finish: reason ? FINISHES[reason] : undefined,
    refusal: reason === "refusal" ? (details?.explanation ?? "it gave no reason.") : undefined,
    calls,
    native: Array.from(drafts.values(), ({ block }) => block) as unknown as Json,
    tokens: reports.length > 0 ? tokensOf(reports) : undefined,
  };
}

export const ask: Ask = (endpoint, request, channel) => {
  const body = bodyOf(endpoint, request);
  const options = {
    ...SDK_OPTIONS,
    baseURL: endpoint.baseUrl,
    streamIdleTimeout: null,
    // The SDK's spans would hold prompts that no masking has seen.
    openTelemetry: false,
  } as const;
  return exchange(endpoint, request, channel, {
    headers: { "anthropic-version": apiVersionFor(request.sampling) },
    receive: ({ fetch }, answer) => receive(new Anthropic({ ...options, fetch }), body, answer),
    concessions: concessionsFor(body, request.sampling),
  });
};
