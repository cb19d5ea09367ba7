import { Failure } from "../failure.ts";

export const MOST_ANSWER_BYTES = 64 * 1024 * 1024;
const MOST_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface Outgoing {
  url: URL;
  method: string;
  headers: Record<string, string>;
  /** Headers for this origin alone. */
  credentials: Record<string, string>;
  body?: string;
  signal: AbortSignal;
  /** A redirect is given back, not followed. */
  keepsToUrl?: boolean;
}

/** As much of a `Response` as is needed to follow it or to read it. */
export interface Incoming extends Pick<Response, "ok" | "status" | "headers"> {
  body: (AsyncIterable<Uint8Array> & { cancel(): Promise<void> | void }) | null;
}

/** One request, with no redirect followed. */
export type Hop<Answer = Response> = (
  url: URL,
  init: RequestInit & { headers: Headers; signal: AbortSignal },
) => Promise<Answer>;

const fetchHop: Hop = async (url, init) => {
  const { dispatcherFor } = await import("./dispatcher.ts");
  return fetch(url, { ...init, dispatcher: dispatcherFor(url) } as RequestInit);
};

export function answerTooLarge(): Failure {
  return new Failure("node_error", "The answer is larger than 64 MB. Ask for less of it.");
}

function headersOf({ headers, credentials }: Outgoing): Headers {
  const all = new Headers();
  for (const [name, value] of [...Object.entries(headers), ...Object.entries(credentials)]) {
    // Checked here, since fetch would quote the value in its error.
    if (/[^\t\x20-\x7e\x80-\xff]/.test(value.trim())) {
      throw new Failure(
        "invalid_input",
        `The header "${name}" holds a line break, or a character that headers cannot carry.`,
      );
    }
    all.set(name, value);
  }
  return all;
}

function redirected(request: Outgoing, status: number, location: string): Outgoing {
  const url = URL.parse(location, request.url.href);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Failure(
      "node_error",
      `${request.url.origin} redirected to something other than a web address.`,
    );
  const keepsBody = status > 303 || (status < 303 && request.method !== "POST") || request.method === "HEAD";
  const isSameOrigin = url.origin === request.url.origin;
  const kept = Object.entries(request.headers).filter(([name]) =>
    name === "content-type" ? keepsBody : isSameOrigin || name === "accept",
  );
  return {
    ...request,
    url,
    headers: Object.fromEntries(kept),
    credentials: isSameOrigin ? request.credentials : {},
    ...(keepsBody ? {} : { method: "GET", body: undefined }),
  };
}

/** Follows redirects itself: fetch would carry a credential such as `X-Api-Key` on to another origin. */
export async function send<Answer extends Incoming = Response>(
  first: Outgoing,
  hop = fetchHop as unknown as Hop<Answer>,
): Promise<Answer> {
  let request = first;
  for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
    const { url, method, body, signal } = request;
    let response: Answer;
    try {
      response = await hop(url, { method, body, signal, headers: headersOf(request), redirect: "manual" });
    } catch (error) {
      if (hops === 0 || signal.aborted || error instanceof Failure) throw error;
      // The first server has the request, so this is not a request that was never sent.
      throw new Failure(
        "resource_unavailable",
        `${first.url.origin} redirected to ${url.origin}, which did not answer.`,
        { cause: "server_error", outcome_unknown: true },
      );
    }
    const location = response.headers.get("location");
    if (location === null || first.keepsToUrl || !REDIRECTS.includes(response.status)) return response;
    await response.body?.cancel();
    request = redirected(request, response.status, location);
  }
  throw new Failure("node_error", `${first.url.origin} redirected more than ${MOST_REDIRECTS} times.`);
}

/** As in a browser, a charset that nobody knows, such as "utf8mb4", is passed over. */
function decoderFor(charset: string | undefined): TextDecoder {
  try {
    return new TextDecoder(charset);
  } catch {
    return new TextDecoder();
  }
}

/** HTML and XML may name their charset in their first lines alone. */
function charsetOf(type: string, bytes: Buffer): string | undefined {
  const named = /charset="?([\w-]+)/i.exec(type)?.[1];
  if (named !== undefined || !/html|xml/i.test(type)) return named;
  const start = bytes.toString("latin1", 0, 1024);
  // What can be read in this way is not UTF-16, whatever it says.
  return /<(?:meta[^>]+charset|\?xml[^>]+encoding)=["']?(?!utf-16)([\w-]+)/i.exec(start)?.[1];
}

export async function readText(response: Incoming): Promise<string> {
  const pieces: Uint8Array[] = [];
  let size = 0;
  for await (const piece of response.body ?? []) {
    size += piece.length;
    if (size > MOST_ANSWER_BYTES) throw answerTooLarge();
    pieces.push(piece);
  }
  const bytes = Buffer.concat(pieces);
  return decoderFor(charsetOf(response.headers.get("content-type") ?? "", bytes)).decode(bytes);
}
