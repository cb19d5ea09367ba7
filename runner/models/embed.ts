import { crc32 } from "node:zlib";
import * as z from "zod";
import type { Usage } from "../../protocol/events.ts";
import { type Failure, parseFailure } from "../failure.ts";
import { termsOf } from "../knowledge/terms.ts";
import { estimateTokens } from "./context-size.ts";
import { costOf, requirePrice } from "./cost.ts";
import { type Endpoint, titleOf } from "./endpoint.ts";
import { explainStatus, Refused } from "./wire/failures.ts";
import { Transport } from "./wire/transport.ts";

const MOCK_DIMENSIONS = 256;
/** Gemini takes 100 texts in a request, and OpenAI 300,000 tokens. */
export const MOST_BATCH_TEXTS = 64;
const MOST_BATCH_CHARACTERS = 100_000;

interface Embedded {
  vectors: number[][];
  tokens?: number;
}

const vector = z.array(z.number()).min(1);

const openAiReply = z
  .object({
    data: z.array(z.object({ embedding: vector, index: z.number().default(0) })),
    usage: z.object({ prompt_tokens: z.number().optional() }).nullish(),
  })
  .transform(({ data, usage }) => ({
    vectors: data.toSorted((one, other) => one.index - other.index).map(({ embedding }) => embedding),
    tokens: usage?.prompt_tokens,
  }));

const geminiReply = z
  .object({
    embeddings: z.array(z.object({ values: vector })),
    usageMetadata: z.object({ promptTokenCount: z.number().optional() }).optional(),
  })
  .transform(({ embeddings, usageMetadata }) => ({
    vectors: embeddings.map(({ values }) => values),
    tokens: usageMetadata?.promptTokenCount,
  }));

/** Counts the text's words into fixed places, so texts that share words are near one another. */
export function mockVector(text: string): number[] {
  const counts = Array.from({ length: MOCK_DIMENSIONS }, () => 0);
  for (const term of termsOf(text)) (counts[crc32(term) % MOCK_DIMENSIONS] as number)++;
  const length = Math.hypot(...counts) || 1;
  return counts.map((count) => count / length);
}

function requestOf({ spec, model }: Endpoint, texts: string[]): [string, object, z.ZodType<Embedded>] {
  if (spec.provider !== "gemini") return ["embeddings", { model, input: texts }, openAiReply];
  const name = `models/${model.replace(/^models\//, "")}`;
  const requests = texts.map((text) => ({ model: name, content: { parts: [{ text }] } }));
  return [`v1beta/${name}:batchEmbedContents`, { requests }, geminiReply];
}

async function askServer(endpoint: Endpoint, texts: string[], signal: AbortSignal): Promise<Embedded> {
  const [path, body, reply] = requestOf(endpoint, texts);
  const transport = new Transport(endpoint, {}, signal);
  try {
    const response = await transport.fetch(`${endpoint.baseUrl}/${path}`, { body: JSON.stringify(body) });
    const { data } = reply.safeParse(await response.json().catch(() => undefined));
    if (data?.vectors.length === texts.length) return data;
    throw parseFailure(
      `${titleOf(endpoint)} did not give a vector for each text. Check that it is an embedding model.`,
    );
  } catch (thrown) {
    const fault = transport.fault ?? (thrown as Failure);
    throw fault instanceof Refused ? explainStatus(fault, endpoint) : fault;
  } finally {
    transport.close();
  }
}

/** How many of the texts, from the first, go into one request. */
export function batchLength(texts: string[]): number {
  let characters = 0;
  const batch = texts.slice(0, MOST_BATCH_TEXTS);
  const over = batch.findIndex((text) => (characters += text.length) > MOST_BATCH_CHARACTERS);
  return over === -1 ? batch.length : Math.max(over, 1);
}

/** One request. A model's `fallback` is never asked, since another model's vectors would not compare. */
export async function embed(
  endpoint: Endpoint,
  texts: string[],
  signal: AbortSignal,
): Promise<{ vectors: number[][]; usage: Usage }> {
  await requirePrice(endpoint);
  const { vectors, tokens }: Embedded =
    endpoint.spec.provider === "mock"
      ? { vectors: texts.map(mockVector) }
      : await askServer(endpoint, texts, signal);
  const input = tokens || estimateTokens(texts.join(""));
  const cost = (await costOf(endpoint, { input, output: 0 })) ?? 0;
  return { vectors, usage: { input_tokens: input, output_tokens: 0, total_tokens: input, cost } };
}
