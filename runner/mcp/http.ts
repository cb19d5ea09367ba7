import {
  isJSONRPCRequest,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { untilAborted } from "../concurrency/abort.ts";
import { Failure } from "../failure.ts";
import { type Fetch, fetchFor } from "../http/sdk-fetch.ts";
import type { Connection } from "../secrets/connections.ts";
import type { Wire } from "./wire.ts";

const FAREWELL_MILLISECONDS = 2000;

/** The code of the error that stands in for an answer whose stream ended without it. No server uses it. */
export const ANSWER_LOST = -1_000_000;

abstract class HttpWire implements Wire {
  abstract readonly transport: Transport;
  failure: Failure | undefined;
  private readonly notices = new Set<Promise<unknown>>();

  /** Closing aborts every request, so a notice of cancellation that is on its way is waited for first. */
  async close(): Promise<void> {
    const farewell = Promise.allSettled(this.notices).then(() => this.endSession());
    await untilAborted(farewell, AbortSignal.timeout(FAREWELL_MILLISECONDS)).catch(() => undefined);
    await this.transport.close();
  }

  protected async endSession(): Promise<void> {}

  protected watchRequests(): void {
    const { transport } = this;
    const send = transport.send.bind(transport);
    transport.send = (message, options) => {
      if (isJSONRPCRequest(message)) {
        // The SDK would wait on until the timeout. It ignores this error if the answer did come.
        const error = { code: ANSWER_LOST, message: "The answer was cut off" };
        const onRequestStreamEnd = (): void =>
          transport.onmessage?.({ jsonrpc: "2.0", id: message.id, error });
        return send(message, { ...options, onRequestStreamEnd });
      }
      const sending = send(message, options).finally(() => this.notices.delete(sending));
      this.notices.add(sending);
      return sending;
    };
  }
}

export class StreamableHttpWire extends HttpWire {
  readonly transport: StreamableHTTPClientTransport;

  constructor(who: string, connection: Connection) {
    super();
    // A 400 may carry an error of the protocol, and a 405 says that the server has no stream to offer.
    const fetchAny = fetchFor(connection, [400, 405]);
    const fetchInSession = fetchFor(connection, [400, 404, 405]);
    const fetch: Fetch = async (url, init) => {
      const isInSession = init?.method === "POST" && this.transport.sessionId !== undefined;
      const response = await (isInSession ? fetchInSession : fetchAny)(url, init);
      if (response.status !== 404) return response;
      await response.body?.cancel();
      const message = `${who} has forgotten the session. The next call, or a "retry", starts a new one.`;
      this.failure = new Failure("resource_unavailable", message, { cause: "server_error" });
      throw this.failure;
    };
    this.transport = new StreamableHTTPClientTransport(connection.url, { fetch });
    this.watchRequests();
  }

  protected override endSession(): Promise<void> {
    return this.transport.terminateSession();
  }
}

export class SseWire extends HttpWire {
  readonly transport: Transport;

  constructor(who: string, connection: Connection) {
    super();
    const fetch = fetchFor(connection);
    // The event source keeps only the text of an error.
    const fetchStream: Fetch = (url, init) =>
      fetch(url, init).catch((error: unknown) => {
        if (error instanceof Failure) this.failure ??= error;
        throw error;
      });
    this.transport = new SSEClientTransport(connection.url, {
      fetch,
      eventSourceInit: { fetch: fetchStream },
    });
    // The stream is the session. The event source would open another, on which no answer ever comes.
    this.transport.onerror = (error) => {
      if (!(error instanceof SseError)) return;
      const message = `${who} does not keep a stream of events open at its "url" (${error.message}).`;
      this.failure ??= new Failure("resource_unavailable", message, { cause: "server_error" });
      // It schedules that other stream after it has reported the error.
      queueMicrotask(() => void this.transport.close());
    };
    this.watchRequests();
  }
}
