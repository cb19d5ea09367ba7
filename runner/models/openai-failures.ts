import { APIConnectionError, APIError } from "openai";
import { Failure } from "../failure.ts";
import { connectionFailure, statusFailure } from "../http/failures.ts";
import type { ChatRequest } from "./chat.ts";
import type { Endpoint } from "./endpoint.ts";

function adviceFor(status: number, said: string, { spec, model, headers }: Endpoint): string | undefined {
  if (status === 401 || status === 403) {
    const hasKey = Object.keys(headers).length > 0;
    return hasKey
      ? "Check that the key is complete, current, and allowed to use this model."
      : 'No key was sent. Give the AgentModel an "api_key", written as ${NAME}.';
  }
  if (status === 404) {
    if (spec.provider === "ollama") return `Fetch the model with "ollama pull ${model}", or check its name.`;
    return `Check the name "${model}", and that "api_base" is whole: it often ends in /v1.`;
  }
  if (status === 429 && /quota|billing/i.test(said))
    return "Check the account's quota and billing: trying again will not help.";
  if (/context (?:length|window|size)|too many tokens/i.test(said))
    return "The prompt is too long for this model. Shorten it, or use a larger context.";
  return undefined;
}

/** Puts whatever the SDK threw into words, and points at the file that has to change. */
export function explain(error: unknown, endpoint: Endpoint, request: ChatRequest): Failure {
  if (error instanceof Failure) return error;
  const who = `The model "${endpoint.name}"`;
  if (!(error instanceof APIError) || error instanceof APIConnectionError) {
    const start =
      endpoint.spec.provider === "ollama" ? 'Start Ollama with "ollama serve"' : "Start the server";
    return connectionFailure(error, endpoint.baseUrl, `${start}, or correct the model's "api_base".`).at(
      endpoint.origin,
    );
  }
  const status = (error.status as number | undefined) ?? 500;
  const said = error.message.replace(/^\d{3} (?:status code \(no body\))?/, "");
  const setting =
    status === 400 ? Object.keys(request.sampling).find((name) => said.includes(name)) : undefined;
  const advice = setting ? `Remove or change "${setting}".` : adviceFor(status, said, endpoint);
  const failure = statusFailure({ who, status, said, headers: error.headers as Headers | undefined, advice });
  const isModelAtFault = setting
    ? !request.overridden.includes(setting)
    : failure.detail.code === "resource_denied";
  return isModelAtFault ? failure.at(endpoint.origin) : failure;
}
