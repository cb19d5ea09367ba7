import { type Json, type JsonObject, toText } from "../../language/json.ts";
import { type ApiCallStep, isWriting, methodOf } from "../../language/steps/api-call.ts";
import { renderValue } from "../../language/templates/render.ts";
import { parseFailure } from "../failure.ts";
import { answerTo, type HttpAnswer } from "../http/answer.ts";
import { parametersOf, renderBody, renderUrl } from "../http/escape.ts";
import { parseJson } from "../../language/parse-json.ts";
import type { Connection } from "../secrets/connections.ts";
import type { Executor } from "./executor.ts";

const DEFAULT_TIMEOUT_SECONDS = 60;

function withParameters(address: string, parameters: [string, string][]): string {
  if (parameters.length === 0) return address;
  const query = parameters
    .map((pair) => pair.map((part) => encodeURIComponent(part.toWellFormed())).join("="))
    .join("&");
  return address.replace(/#.*|$/s, () => `${address.includes("?") ? "&" : "?"}${query}`);
}

/** Joined as text, never resolved, so that no path can replace the connection's host or prefix. */
function urlOf(address: string, connection: Connection | undefined): URL {
  if (!connection) return new URL(address);
  const { origin, pathname, searchParams } = connection.url;
  const path =
    address === "" || address.startsWith("?")
      ? pathname + address
      : `${pathname.replace(/\/$/, "")}/${address.replace(/^\/+/, "")}`;
  return new URL(withParameters(origin + path, [...searchParams, ...Object.entries(connection.query)]));
}

function lowerCased(headers: Record<string, Json>): Record<string, string> {
  const present = Object.entries(headers).filter(([, value]) => value !== null);
  return Object.fromEntries(present.map(([name, value]) => [name.toLowerCase(), toText(value)]));
}

function parsedBody({ type, body }: HttpAnswer): Json {
  if (body === "") return null;
  if (!/[/+]json\s*(?:;|$)/i.test(type)) return body;
  try {
    return parseJson(body);
  } catch (error) {
    throw parseFailure(
      `The server called its answer JSON, but it is not: ${(error as Error).message}. Check the URL, or route "parse_error".`,
    );
  }
}

export const apiCall: Executor<ApiCallStep> = {
  async run(step, context) {
    const { http } = step;
    const { names } = context;
    const connection =
      http.connection === undefined ? undefined : context.resources.connection(http.connection);
    const method = methodOf(step);
    const address = withParameters(
      renderUrl(http.url ?? "", names),
      parametersOf(renderValue(http.query ?? {}, names) as JsonObject),
    );
    const written = lowerCased(renderValue(http.headers ?? {}, names) as JsonObject);
    // A step's own header wins over the connection's.
    const shared = Object.entries(lowerCased(connection?.headers ?? {})).filter(
      ([name]) => !(name in written),
    );
    const credentials = Object.fromEntries(shared);
    const oauth = "authorization" in written ? undefined : connection?.oauth;
    const body =
      http.body === undefined
        ? undefined
        : renderBody(http.body, written["content-type"] ?? credentials["content-type"], names);
    const headers = {
      ...(body && { "content-type": body.type }),
      ...written,
    };
    const url = urlOf(address, connection);

    const result = await context.call({
      request: {
        method,
        ...(http.connection && { connection: http.connection }),
        url: address,
        ...(http.headers && { headers: written }),
        ...(body && { body: body.text }),
      },
      timeoutSeconds: http.timeout ?? DEFAULT_TIMEOUT_SECONDS,
      retry: http.retry,
      writes: isWriting(method),
      async send({ signal, idempotencyKey }) {
        const all = { ...(idempotencyKey && { "idempotency-key": idempotencyKey }), ...headers };
        const request = { url, method, headers: all, credentials, body: body?.text, signal };
        return { response: await answerTo(request, { oauth }) };
      },
      accept: parsedBody,
    });
    return { result };
  },
};
