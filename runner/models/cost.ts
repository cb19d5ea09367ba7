import { PRICE_LISTS } from "../../language/documents/agent-model.ts";
import { Failure } from "../failure.ts";
import type { Tokens } from "./chat.ts";
import type { Endpoint } from "./endpoint.ts";

const MILLION = 1_000_000;

/** The list that ships with the library. It is loaded only when it can apply, and never updated over the network. */
async function listCost(
  { spec, model, isOwnAddress }: Endpoint,
  tokens: Tokens,
): Promise<number | undefined> {
  const providerId = PRICE_LISTS[spec.provider];
  if (!isOwnAddress || providerId === undefined) return undefined;
  const { calcPrice } = await import("@pydantic/genai-prices");
  const { input, output, cacheRead = 0, cacheWrite = 0 } = tokens;
  const usage = {
    // The library throws over counts that do not add up, and the reply has been paid for by then.
    input_tokens: Math.max(input, cacheRead + cacheWrite),
    output_tokens: output,
    cache_read_tokens: cacheRead,
    cache_write_tokens: cacheWrite,
  };
  const listed = calcPrice(usage, model.replace(/^models\//, ""), { providerId });
  return listed?.model_price.input_mtok === undefined ? undefined : listed.total_price;
}

/** Absent when the model's price is unknown. */
export async function costOf(endpoint: Endpoint, tokens: Tokens): Promise<number | undefined> {
  const { price, provider } = endpoint.spec;
  if (!price) return provider === "mock" ? 0 : listCost(endpoint, tokens);
  const { input, output, cacheRead = 0 } = tokens;
  const cached = cacheRead * (price.cached_input ?? price.input);
  return ((input - cacheRead) * price.input + cached + output * price.output) / MILLION;
}

/** Refuses, before anything is spent, a model that `max_cost` could not count. */
export async function requirePrice(endpoint: Endpoint): Promise<void> {
  if (!endpoint.needsPrice || (await costOf(endpoint, { input: 0, output: 0 })) !== undefined) return;
  const message = `"max_cost" cannot count "${endpoint.name}": no list price is known for it. Use an AgentModel that has a "price".`;
  throw new Failure("invalid_graph", message).at(endpoint.origin);
}
