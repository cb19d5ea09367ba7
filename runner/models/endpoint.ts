import { isWebAddress } from "../../language/checks/resources.ts";
import { isOwnAddress, type ModelSpec, type Provider } from "../../language/documents/agent-model.ts";
import type { Origin } from "../../language/project/snapshot.ts";
import { Failure } from "../failure.ts";
import { basicHeaderOf } from "../secrets/user-info.ts";
import type { Variables } from "../secrets/variables.ts";
import type { AskEditor } from "./editor/bridge.ts";

/** A model that is ready to be called. */
export interface Endpoint {
  /** As the step names it. */
  name: string;
  spec: ModelSpec;
  model: string;
  baseUrl: string;
  /** The provider itself serves it, rather than a gateway or a compatible server. */
  isOwnAddress: boolean;
  query: Record<string, string>;
  headers: Record<string, string>;
  maxTokensField: "max_tokens" | "max_completion_tokens";
  origin?: Origin;
  /** The run has a `max_cost`, which a model without a price would slip past. */
  needsPrice?: boolean;
  /** Absent outside the editor. */
  askEditor?: AskEditor;
}

export function titleOf({ name }: Endpoint): string {
  return `The model "${name}"`;
}

/** As written, so that it is the same where no variable is set. */
export function servedBy({ spec }: Endpoint): string {
  return `${spec.provider}/${spec.model}`;
}

interface Defaults {
  address?: string;
  addressVariable?: string;
  /** Sent only to the provider's own address, or to the one in `addressVariable`. */
  keyVariable?: string;
  /** The header that carries the key, where that is not a bearer token. */
  keyHeader?: string;
}

const DEFAULTS: Record<Provider, Defaults> = {
  openai: {
    address: "https://api.openai.com/v1",
    keyVariable: "OPENAI_API_KEY",
  },
  azure: {
    addressVariable: "AZURE_OPENAI_ENDPOINT",
    keyVariable: "AZURE_OPENAI_API_KEY",
    keyHeader: "api-key",
  },
  anthropic: {
    address: "https://api.anthropic.com",
    keyVariable: "ANTHROPIC_API_KEY",
    keyHeader: "x-api-key",
  },
  gemini: {
    address: "https://generativelanguage.googleapis.com",
    keyVariable: "GEMINI_API_KEY",
    keyHeader: "x-goog-api-key",
  },
  ollama: { address: "http://localhost:11434", addressVariable: "LITELLM_OLLAMA_BASE_URL" },
  litellm: { addressVariable: "LITELLM_PROXY_URL", keyVariable: "LITELLM_MASTER_KEY" },
  vscode: { address: "http://editor.invalid" },
  mock: { address: "http://mock.invalid" },
};

export function standardVariables(provider: Provider): string[] {
  const { addressVariable, keyVariable } = DEFAULTS[provider];
  return [addressVariable, keyVariable].filter((name) => name !== undefined);
}

/** Adds the part of the path that people leave out, since the provider's own pages show the address without it. */
function apiPath(spec: ModelSpec, written: string, model: string): string {
  const path = written.replace(/\/chat\/completions\/?$/, "").replace(/\/+$/, "");
  if (spec.provider === "ollama") return `${path.replace(/\/(?:v1|api)$/, "")}/v1`;
  // These two SDKs add the version themselves.
  if (spec.provider === "anthropic") return path.replace(/\/v1(?:\/messages)?$/, "");
  if (spec.provider === "gemini") return path.replace(/\/v1(?:beta)?$/, "");
  if (spec.provider !== "azure") return path;
  const root = path.replace(/\/openai(?:\/.*)?$/, "");
  return spec.api_version === undefined
    ? `${root}/openai/v1`
    : `${root}/openai/deployments/${encodeURIComponent(model)}`;
}

export function endpointOf(name: string, spec: ModelSpec, variables: Variables): Endpoint {
  const defaults = DEFAULTS[spec.provider];
  const standardAddress = defaults.addressVariable && variables.get(defaults.addressVariable);
  const address = (spec.api_base && variables.expand(spec.api_base)) || standardAddress || defaults.address;
  if (address === undefined) {
    throw new Failure(
      "invalid_graph",
      `"${name}" has no address. Give its AgentModel an "api_base", or set ${defaults.addressVariable}.`,
    );
  }
  if (!isWebAddress(address))
    throw new Failure("invalid_graph", `The address of "${name}" must start with "https://" or "http://".`);

  const url = new URL(address);
  const isOwnHost = isOwnAddress(spec.provider, address);
  const isStandard = isOwnHost || url.origin === URL.parse(standardAddress ?? "")?.origin;
  const standardKey = isStandard && defaults.keyVariable ? variables.get(defaults.keyVariable) : undefined;
  const key = (spec.api_key && variables.expand(spec.api_key)) || standardKey;
  if (!key && isOwnHost) throw variables.unset(defaults.keyVariable ?? "");

  const model = variables.expand(spec.model ?? "mock");
  const authorization = defaults.keyHeader
    ? { [defaults.keyHeader]: key ?? "" }
    : { authorization: `Bearer ${key}` };
  return {
    name,
    spec,
    model,
    baseUrl: url.origin + apiPath(spec, url.pathname, model),
    isOwnAddress: isOwnHost,
    query: {
      ...Object.fromEntries(url.searchParams),
      ...(spec.api_version && { "api-version": variables.expand(spec.api_version) }),
    },
    headers: { ...basicHeaderOf(url), ...(key && authorization) },
    maxTokensField: spec.max_tokens_field ?? (isOwnHost ? "max_completion_tokens" : "max_tokens"),
  };
}
