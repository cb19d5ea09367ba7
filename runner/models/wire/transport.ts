/** The `fetch` that every SDK is given, so that credentials, refusals and silence are handled in one way. */
import { ReadableStream } from "node:stream/web";
import { Failure } from "../../failure.ts";
import { readText, send } from "../../http/send.ts";
import { type Endpoint, titleOf } from "../endpoint.ts";
import { pathHint, Refused, unreachable } from "./failures.ts";

const DEFAULT_IDLE_SECONDS = 120;
/** Made once: the default reason takes a stack trace at every request. */
const CLOSED = new DOMException("The request is over.", "AbortError");

/** Retries and time limits are the step's. */
export const SDK_OPTIONS = {
  apiKey: "set by the transport",
  maxRetries: 0,
  timeout: 2 ** 31 - 1,
  logLevel: "off",
} as const;

/** One request. */
export class Transport {
  /** What went wrong beneath the SDK, which would wrap it or swallow it. */
  fault: Failure | Refused | undefined;
  isAnswered = false;
  private readonly endpoint: Endpoint;
  private readonly headers: Record<string, string>;
  private readonly signal: AbortSignal;
  private readonly closing = new AbortController();
  private idle: NodeJS.Timeout | undefined;

  constructor(endpoint: Endpoint, headers: Record<string, string>, signal: AbortSignal) {
    this.endpoint = endpoint;
    this.headers = headers;
    this.signal = AbortSignal.any([signal, this.closing.signal]);
  }

  /** The SDK's own headers are dropped: it fills them from environment variables, whatever the address. */
  readonly fetch = async (address: string | URL | Request, init?: RequestInit): Promise<Response> => {
    const { query, headers: credentials, baseUrl, origin } = this.endpoint;
    const url = new URL(address as string);
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    const headers = { "content-type": "application/json", ...this.headers };
    const body = init?.body as string;
    try {
      const response = await send({ url, method: "POST", headers, credentials, body, signal: this.signal });
      if (!response.ok) throw Refused.inResponse(response, await readText(response));
      if (response.headers.get("content-type")?.includes("html")) {
        const message = `${baseUrl} answered with a web page. Check "api_base"${pathHint(this.endpoint)}.`;
        throw new Failure("resource_unavailable", message).at(origin);
      }
      this.isAnswered = true;
      return new Response(ReadableStream.from(this.watched(response)) as BodyInit, {
        headers: response.headers,
      });
    } catch (error) {
      throw this.noted(error);
    }
  };

  close(): void {
    clearTimeout(this.idle);
    this.closing.abort(CLOSED);
  }

  private noted(error: unknown): Error {
    this.fault ??= error instanceof Refused ? error : unreachable(error, this.endpoint);
    return this.fault;
  }

  /** Silence counts from the first byte: before it, a local server may be loading the model. */
  private async *watched(response: Response): AsyncGenerator<Uint8Array> {
    const seconds = this.endpoint.spec.idle_timeout ?? DEFAULT_IDLE_SECONDS;
    const giveUp = (): void => {
      const message = `${titleOf(this.endpoint)} fell silent for ${seconds} s in the middle of its reply. Add "retry" to the step, or raise the model's "idle_timeout".`;
      this.fault = new Failure("resource_unavailable", message, { cause: "server_error" });
      this.close();
    };
    try {
      for await (const piece of response.body ?? []) {
        this.idle = this.idle?.refresh() ?? setTimeout(giveUp, Math.min(seconds * 1000, SDK_OPTIONS.timeout));
        yield piece;
      }
    } catch (error) {
      throw this.noted(error);
    }
  }
}
