import { asList, type Json, toText, valueAt } from "../../../language/json.ts";
import { Failure } from "../../failure.ts";
import { connectionFailure, statusFailure } from "../../http/failures.ts";
import type { ChatRequest, Sampling } from "../chat.ts";
import { overflowAdvice } from "../context-size.ts";
import { type Endpoint, titleOf } from "../endpoint.ts";

/** How servers name each setting when they refuse it. */
const SETTING_WORDS: [keyof Sampling, RegExp][] = [
  ["temperature", /temperature/i],
  ["top_p", /top_?p\b/i],
  ["max_tokens", /max_?(?:completion|output)?_?tokens/i],
  ["reasoning", /reasoning|thinking|effort/i],
];

function messageIn(json: string): string | undefined {
  try {
    const [body] = asList(JSON.parse(json) as Json);
    return [["error", "message"], ["error"], ["message"], ["detail"]]
      .map((path) => toText(valueAt(body, path)))
      .find(Boolean);
  } catch {
    return undefined;
  }
}

/** The server said no. The message is its own. */
export class Refused extends Error {
  readonly status: number;
  readonly headers: Headers | undefined;

  constructor(status: number, said: string, headers?: Headers) {
    super(said);
    this.status = status;
    this.headers = headers;
  }

  static inResponse({ status, headers }: Pick<Response, "status" | "headers">, body: string): Refused {
    // Google says in the body how long to wait.
    const delay = /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1];
    return new Refused(
      status,
      messageIn(body) ?? body,
      delay ? new Headers({ "retry-after": delay }) : headers,
    );
  }

  /** An error that came as an event, after the status 200. An SDK may quote the whole event. */
  static inStream({
    message,
    status,
    code,
    type,
  }: Error & { status?: unknown; code?: unknown; type?: unknown }): Refused {
    const given = [status, code].map(Number).find((number) => number >= 400 && number < 600);
    const said = messageIn(message.slice(message.indexOf("{"))) ?? message;
    return new Refused(given ?? (type === "rate_limit_error" ? 429 : 500), said);
  }
}

export function unreachable(error: unknown, { spec, baseUrl, isOwnAddress, origin }: Endpoint): Failure {
  const start = spec.provider === "ollama" ? 'Start Ollama with "ollama serve"' : "Start the server";
  const advice = isOwnAddress ? "Check the network." : `${start}, or correct the model's "api_base".`;
  return connectionFailure(error, baseUrl, advice).at(origin);
}

export function pathHint({ spec }: Endpoint): string {
  return spec.provider === "openai" ? ": it often ends in /v1" : "";
}

function adviceFor(status: number, said: string, endpoint: Endpoint): string | undefined {
  const { spec, model, headers, isOwnAddress } = endpoint;
  if (status === 401 || status === 403) {
    const hasKey = Object.keys(headers).length > 0;
    return hasKey
      ? "Check that the key is complete, current, and allowed to use this model."
      : 'No key was sent. Give the AgentModel an "api_key", written as ${NAME}.';
  }
  if (status === 404) {
    if (spec.provider === "ollama") return `Fetch the model with "ollama pull ${model}", or check its name.`;
    const address = isOwnAddress ? "" : `, and that "api_base" is whole${pathHint(endpoint)}`;
    return `Check the name "${model}"${address}.`;
  }
  // Google words a limit for each minute in the same way, but then says how long to wait.
  if (status === 429 && /quota|billing/i.test(said) && !/retry in/i.test(said))
    return "Check the account's quota and billing: trying again will not help.";
  return undefined;
}

function failureOf(
  { status, message: said, headers }: Refused,
  endpoint: Endpoint,
  advice: string | undefined,
): Failure {
  return statusFailure({ who: titleOf(endpoint), status, said, headers, advice });
}

/** Puts a refusal into words, and points at the file that has to change. */
export function explain(refused: Refused, endpoint: Endpoint, request: ChatRequest): Failure {
  const { status, message: said } = refused;
  const mayBeOverflow = [400, 413, 422, 500].includes(status);
  const overflow = mayBeOverflow && overflowAdvice(endpoint, request, said);
  if (overflow) return failureOf(refused, endpoint, overflow);
  const [setting] =
    SETTING_WORDS.find(([name, words]) => request.sampling[name] !== undefined && words.test(said)) ?? [];
  if (status === 400 && setting) {
    const refusal = failureOf(refused, endpoint, `Remove or change "${setting}".`);
    return request.overridden.includes(setting) ? refusal : refusal.at(endpoint.origin);
  }
  return explainStatus(refused, endpoint);
}

/** For a refusal that no part of the request accounts for. */
export function explainStatus(refused: Refused, endpoint: Endpoint): Failure {
  const { status, message: said } = refused;
  // Google answers a wrong key with 400.
  if (status === 400 && /API key (?:not valid|expired)/i.test(said))
    return Failure.from({
      ...failureOf(refused, endpoint, adviceFor(401, said, endpoint)).detail,
      code: "resource_denied",
    }).at(endpoint.origin);
  const refusal = failureOf(refused, endpoint, adviceFor(status, said, endpoint));
  return refusal.detail.code === "resource_denied" ? refusal.at(endpoint.origin) : refusal;
}
