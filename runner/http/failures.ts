import { STATUS_CODES } from "node:http";
import { Failure } from "../failure.ts";
import { shortenedToWords } from "../../protocol/shorten.ts";

/** With these, no byte of the request has left. */
const NEVER_SENT =
  /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(?:HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT|^ERR_(?:SSL|TLS)_|SIGNATURE/;

const CAUSES: Record<string, string> = {
  ECONNREFUSED: "the connection was refused",
  ENOTFOUND: "no such host is known",
  EAI_AGAIN: "the host's name could not be looked up",
};

function rootCause(error: unknown): Error & { code?: string } {
  const { cause, errors } = error as { cause?: unknown; errors?: unknown[] };
  const inner = cause ?? errors?.[0];
  return inner instanceof Error ? rootCause(inner) : (error as Error);
}

export function causeOf(error: unknown): string {
  const { code = "", message } = rootCause(error);
  return CAUSES[code] ?? message;
}

/** Names only the origin, since a path may hold a credential. */
export function connectionFailure(
  error: unknown,
  address: string | URL,
  advice = "Check that the server is running, and its address.",
): Failure {
  const root = rootCause(error);
  if (root instanceof Failure) return root;
  const { code = "", message } = root;
  // A database's URL has no `origin` of its own.
  const { protocol, host } = new URL(address);
  const origin = `${protocol}//${host}`;
  const proxyStatus = /^Proxy [\w ]+ \((\d+)\)/.exec(message)?.[1];
  if (proxyStatus) {
    const refusal = `The proxy answered ${statusLine(Number(proxyStatus))} when asked for ${origin}.`;
    const remedy =
      "Check its address, user and password in HTTPS_PROXY or HTTP_PROXY, or list the host in NO_PROXY.";
    return new Failure("resource_unavailable", `${refusal} ${remedy}`, { cause: "server_error" });
  }
  if (NEVER_SENT.test(code) || message.startsWith("bad port")) {
    return new Failure(
      "resource_unavailable",
      `Could not connect to ${origin}: ${causeOf(root)}. ${advice}`,
      { cause: "server_error" },
    );
  }
  const what =
    root instanceof SyntaxError
      ? `${origin} sent an answer that cannot be read.`
      : `The connection to ${origin} was lost: ${message}.`;
  return new Failure("resource_unavailable", what, { cause: "server_error", outcome_unknown: true });
}

function retryAfter(headers: Headers | undefined): number | undefined {
  const written = headers?.get("retry-after") ?? "";
  const standard = /^[\d.]+$/.test(written) ? Number(written) * 1000 : Date.parse(written) - Date.now();
  // OpenAI and Azure may send only this one.
  const milliseconds = Number(headers?.get("retry-after-ms")) || standard;
  return milliseconds > 0 ? milliseconds : undefined;
}

export interface Refusal {
  who: string;
  status: number;
  /** The server's own words. */
  said: string;
  headers: Headers | undefined;
  advice?: string;
}

/** Ends a sentence with another system's own words. */
export function quoting(said: string): string {
  const words = shortenedToWords(said, 500);
  if (words.trim() === "") return ".";
  return `: ${words
    .trim()
    .replaceAll(/\s+/g, " ")
    .replace(/[^.!?…]$/, "$&.")}`;
}

/** Such as "404 Not Found". */
export function statusLine(status: number): string {
  return `${status} ${STATUS_CODES[status] ?? ""}`.trim();
}

export function statusFailure({ who, status, said, headers, advice }: Refusal): Failure {
  const saying = (usual: string): string =>
    `${who} answered ${statusLine(status)}${quoting(said)} ${advice ?? usual}`.trim();
  const retry_after_ms = retryAfter(headers);

  if (status === 401 || status === 403)
    return new Failure("resource_denied", saying("Check the connection's credentials."));
  if (status === 404) return new Failure("resource_denied", saying("Check the URL."));
  if (status === 408) return new Failure("timeout", saying('Add "retry" to the step.'), { cause: "timeout" });
  if (status === 429) {
    const message = saying(
      'This is a rate limit: send less at once, or add "retry: { attempts: 3 }" to the step.',
    );
    return new Failure("resource_unavailable", message, { cause: "rate_limit", retry_after_ms });
  }
  if (status < 500) return new Failure("node_error", saying(""));
  // A gateway says with these that it lost the server, which may have done the work.
  const outcome_unknown = status === 502 || status === 504;
  return new Failure("resource_unavailable", saying('Try again later, or add "retry" to the step.'), {
    cause: "server_error",
    retry_after_ms,
    outcome_unknown,
  });
}
