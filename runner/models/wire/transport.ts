/** The `fetch` that every SDK is given, so that credentials, refusals and silence are handled in one way. */
import { ReadableStream } from "node:stream/web";
import { Failure } from "../../failure.ts";
import { type Incoming, readText, send } from "../../http/send.ts";
import { type Endpoint, titleOf } from "../endpoint.ts";
import { pathHint, Refused, unreachable } from "./failures.ts";
import { lightHop } from "./light-hop.ts";

const DEFAULT_IDLE_SECONDS = 120;

/** Retries and time limits are the step's. */
export const SDK_OPTIONS = {
  apiKey: "set by the transport",
  maxRetries: 0,
  timeout: 2 ** 31 - 1,
  logLevel: "off",
} as const;

/** Enough of a `Response` for an SDK that reads a stream from any iterable. */
export interface Reply extends Omit<Incoming, "body"> {
  body: AsyncIterable<Uint8Array>;
}

/** One request. */
export class Transport {
  /** What went wrong beneath the SDK, which would wrap it or swallow it. */
  fault: Failure | Refused | undefined;
  isAnswered = false;
  private readonly endpoint: Endpoint;
  private readonly headers: Record<string, string>;
  private readonly signal: AbortSignal;
  private body: Incoming["body"] = null;
  private idle: NodeJS.Timeout | undefined;

  constructor(endpoint: Endpoint, headers: Record<string, string>, signal: AbortSignal) {
    this.endpoint = endpoint;
    this.headers = headers;
    this.signal = signal;
  }

  /** The SDK's own headers are dropped: it fills them from environment variables, whatever the address. */
  async post(address: string | URL | Request, init?: RequestInit): Promise<Reply> {
    const { query, headers: credentials, baseUrl, origin } = this.endpoint;
    const url = new URL(address as string);
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    const headers = { "content-type": "application/json", ...this.headers };
    const body = init?.body as string;
    try {
      const response = await send(
        { url, method: "POST", headers, credentials, body, signal: this.signal },
        lightHop,
      );
      this.body = response.body;
      if (!response.ok) throw Refused.inResponse(response, await readText(response));
      if (response.headers.get("content-type")?.includes("html")) {
        const message = `${baseUrl} answered with a web page. Check "api_base"${pathHint(this.endpoint)}.`;
        throw new Failure("resource_unavailable", message).at(origin);
      }
      this.isAnswered = true;
      return { ...response, body: this.watched(response) };
    } catch (error) {
      throw this.noted(error);
    }
  }

  readonly fetch = async (address: string | URL | Request, init?: RequestInit): Promise<Response> => {
    const { body, headers } = await this.post(address, init);
    return new Response(ReadableStream.from(body) as BodyInit, { headers });
  };

  close(): void {
    clearTimeout(this.idle);
    void this.body?.cancel();
  }

  private noted(error: unknown): Error {
    this.fault ??= error instanceof Refused ? error : unreachable(error, this.endpoint);
    return this.fault;
  }

  /** Silence counts from the first byte: before it, a local server may be loading the model. */
  private async *watched(response: Incoming): AsyncGenerator<Uint8Array> {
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
