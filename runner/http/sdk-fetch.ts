import { Failure } from "../failure.ts";
import type { Connection } from "../secrets/connections.ts";
import { connectionFailure, statusFailure } from "./failures.ts";
import { sendAs } from "./oauth.ts";
import { answerTooLarge, MOST_ANSWER_BYTES, readText } from "./send.ts";

export type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

/** A stream of events lasts for a whole session, so there the limit is on each event. */
function limited(response: Response): Response {
  if (!response.body) return response;
  const isEventStream = response.headers.get("content-type")?.startsWith("text/event-stream") === true;
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(piece, controller) {
      const bytes = Buffer.from(piece.buffer, piece.byteOffset, piece.length);
      size += bytes.length;
      if (size > MOST_ANSWER_BYTES) throw answerTooLarge();
      if (isEventStream && (bytes.includes("\n\n") || bytes.includes("\n\r\n"))) size = 0;
      controller.enqueue(piece);
    },
  });
  return new Response(response.body.pipeThrough(counter), response);
}

/**
 * A `fetch` for an SDK that keeps the rules of `send`. The connection's headers go to its own origin alone,
 * whichever address the SDK was told of. It throws a `Failure` for a refusal, unless its status is `expected`.
 */
export function fetchFor(connection: Connection, expected: readonly number[] = []): Fetch {
  return async (input, init = {}) => {
    const url = new URL(input instanceof Request ? input.url : input);
    const { origin } = connection.url;
    const signal = init.signal ?? new AbortController().signal;
    try {
      const response = await sendAs(url.origin === origin ? connection.oauth : undefined, {
        url,
        method: init.method ?? "GET",
        headers: Object.fromEntries(new Headers(init.headers)),
        credentials: url.origin === origin ? connection.headers : {},
        body: init.body as string | undefined,
        signal,
      });
      const { status, headers } = response;
      if (response.ok || expected.includes(status)) return limited(response);
      const wasWithheld = url.origin !== origin && (status === 401 || status === 403);
      const advice = wasWithheld ? `The connection's credentials are sent only to ${origin}.` : undefined;
      throw statusFailure({ who: url.origin, status, said: await readText(response), headers, advice });
    } catch (error) {
      if (error instanceof Failure || signal.aborted) throw error;
      throw connectionFailure(error, url);
    }
  };
}
