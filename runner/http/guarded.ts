/** Requests to an address that a model chose. */
import { lookup } from "node:dns";
import { once } from "node:events";
import { get as getHttp, type IncomingMessage } from "node:http";
import { get as getHttps } from "node:https";
import { isIP, type LookupFunction } from "node:net";
import { Readable } from "node:stream";
import { quoteAll } from "../../language/suggest.ts";
import { Failure } from "../failure.ts";
import { statusFailure } from "./failures.ts";
import { isListedHost, isPublicAddress } from "./addresses.ts";
import type { Hop } from "./send.ts";

function notPublic(host: string): Failure {
  const message = `${host} is not a public address. It can be fetched only if the tool's "allow" lists it, without "public_only".`;
  return new Failure("resource_denied", message);
}

/** The socket connects to the very addresses that were tested, so a second answer from DNS changes nothing. */
const lookupPublic: LookupFunction = (host, options, done) => {
  lookup(host, options, (error, found, family) => {
    if (error) return done(error, found, family);
    const addresses = typeof found === "string" ? [found] : found.map(({ address }) => address);
    done(addresses.every(isPublicAddress) ? null : notPublic(host), found, family);
  });
};

/** Only the hosts in `allow`, and without that list or with `publicOnly`, only public addresses. */
export interface Reach {
  allow?: readonly string[];
  publicOnly?: boolean;
  httpsOnly?: boolean;
}

function refusal(url: URL, { allow, publicOnly, httpsOnly }: Reach): Failure | undefined {
  if (httpsOnly && url.protocol !== "https:")
    return new Failure("resource_denied", 'Only an address that starts with "https://" may be fetched.');
  if (url.username !== "" || url.password !== "")
    return new Failure("invalid_input", "A URL to fetch cannot hold a user name or password.");
  if (allow) {
    const message = `${url.hostname} is not among the hosts that may be fetched: ${quoteAll(allow) || "none"}.`;
    if (!isListedHost(url.hostname, allow)) return new Failure("resource_denied", message);
    if (!publicOnly) return undefined;
  }
  // An address that is written out is never looked up.
  const written = url.hostname.replaceAll(/[[\]]/g, "");
  return isIP(written) !== 0 && !isPublicAddress(written) ? notPublic(url.hostname) : undefined;
}

function responseOf(incoming: IncomingMessage, status: number): Response {
  const headers = Object.entries(incoming.headersDistinct).map(([name, values = []]): [string, string] => [
    name,
    values.join(", "),
  ]);
  if ([204, 205, 304].includes(status)) {
    incoming.destroy();
    return new Response(null, { status, headers });
  }
  const body = Readable.toWeb(incoming) as ReadableStream<BufferSource>;
  const isZipped = incoming.headers["content-encoding"] === "gzip";
  return new Response(isZipped ? body.pipeThrough(new DecompressionStream("gzip")) : body, {
    status,
    headers,
  });
}

export function guardedHop(reach: Reach): Hop {
  return async (url, { headers, signal }) => {
    const refused = refusal(url, reach);
    if (refused) throw refused;
    // `fetch` offers no say in the address that it connects to. A pooled socket would skip the lookup.
    const request = (url.protocol === "https:" ? getHttps : getHttp)(url, {
      headers: { ...Object.fromEntries(headers), "accept-encoding": "gzip", "user-agent": "AgentGraph" },
      lookup: reach.allow && !reach.publicOnly ? undefined : lookupPublic,
      agent: false,
      signal,
    });
    // A later error reaches the reader of the body.
    request.on("error", () => undefined);
    const [incoming] = (await once(request, "response")) as [IncomingMessage];
    const { statusCode: status = 502 } = incoming;
    if (status < 600) return responseOf(incoming, status);
    // Some sites turn programs away with 999, which a `Response` cannot hold.
    incoming.destroy();
    throw statusFailure({ who: url.origin, status, said: "", headers: undefined, advice: "" });
  };
}
