import * as z from "zod";
import { expandable, oneOrMore, reference, seconds } from "../schema/roles.ts";
import { envelope, metadata } from "./envelope.ts";

export const PROVIDERS = [
  "openai",
  "azure",
  "anthropic",
  "gemini",
  "ollama",
  "litellm",
  "vscode",
  "mock",
] as const;
export type Provider = (typeof PROVIDERS)[number];

/** The origins at which a provider itself serves its models. */
const OWN_ORIGINS: Partial<Record<Provider, RegExp>> = {
  openai: /^https:\/\/(?:\w+\.)?api\.openai\.com$/,
  azure: /^https:\/\/[\w-]+\.(?:openai|cognitiveservices|services\.ai)\.azure\.com$/,
  anthropic: /^https:\/\/api\.anthropic\.com$/,
  gemini: /^https:\/\/generativelanguage\.googleapis\.com$/,
};

export function isOwnAddress(provider: Provider, address: string): boolean {
  return OWN_ORIGINS[provider]?.test(URL.parse(address)?.origin ?? "") ?? false;
}

/** The providers with list prices, and the list's name for each. Azure has none: a deployment may be any model. */
export const PRICE_LISTS: Partial<Record<Provider, string>> = {
  openai: "openai",
  anthropic: "anthropic",
  gemini: "google",
};

/** A step may override these. One that nobody wrote is not sent. */
export const samplingFields = {
  temperature: z.number().min(0).max(2).optional().describe("Randomness, from 0 to 2."),
  top_p: z.number().min(0).max(1).optional().describe("Nucleus sampling, from 0 to 1."),
  max_tokens: z.int().min(1).optional().describe("The longest reply, in tokens."),
  reasoning: z
    .enum(["off", "low", "medium", "high"])
    .optional()
    .describe("How long the model thinks before it answers. The default is the provider's."),
};

const spec = z.strictObject({
  provider: z
    .enum(PROVIDERS)
    .describe(
      "Who serves the model. `openai` with `api_base` is any compatible server; `vscode` is the editor's own.",
    ),
  model: expandable.optional().describe("The provider's name for the model; for Azure, the deployment."),
  api_base: expandable.optional().describe("The server's address."),
  api_key: expandable.optional().describe("The key, written as `${NAME}`."),
  api_version: expandable.optional().describe("For Azure: a dated API version, in place of the v1 API."),
  ...samplingFields,
  max_tokens_field: z
    .enum(["max_tokens", "max_completion_tokens"])
    .optional()
    .describe("The name under which the server wants `max_tokens`."),
  timeout: seconds.optional().describe("Seconds that each request may take. The default is 300."),
  idle_timeout: seconds
    .optional()
    .describe("Seconds that a reply may fall silent once it has begun. The default is 120."),
  context_size: z
    .int()
    .min(1)
    .optional()
    .describe("The tokens that the model can hold. The trace warns when a prompt comes near it."),
  fallback: oneOrMore(reference("AgentModel"))
    .optional()
    .describe("The model to ask when this one fails, or several to try in order."),
  price: z
    .strictObject({
      input: z.number().min(0).describe("Per million input tokens."),
      output: z.number().min(0).describe("Per million output tokens."),
      cached_input: z
        .number()
        .min(0)
        .optional()
        .describe("Per million input tokens read from a cache. The default is `input`."),
    })
    .optional()
    .describe(
      "For the cost in traces, and `max_cost`. The default is the provider's list price, in US dollars.",
    ),
});

export type ModelSpec = z.infer<typeof spec>;

export const agentModelSchema = envelope("AgentModel", "A model and its settings, for Agent steps to name.", {
  metadata,
  spec: spec.describe("The provider and its settings."),
});

/** As far as the file tells. Whether the list has the model is known when a run is about to call it. */
export function mayHavePrice({ price, provider, api_base }: ModelSpec): boolean {
  if (price || provider === "mock") return true;
  const mayBeOwn = api_base === undefined || api_base.includes("${") || isOwnAddress(provider, api_base);
  return mayBeOwn && provider in PRICE_LISTS;
}

/** What `provider/name` stands for. */
export function inlineModel(name: string): ModelSpec | undefined {
  const [provider, ...rest] = name.split("/");
  const known = PROVIDERS.find((candidate) => candidate === provider);
  const model = rest.join("/");
  return known && model !== "" ? { provider: known, model } : undefined;
}
