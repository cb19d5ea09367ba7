/** The connections beneath `fetch`. Node's own ignore the proxy variables, and give up after five silent minutes. */
import type * as undici from "undici";
// @ts-expect-error These have no types here. The package's index loads three times as slowly, and changes the global `fetch`.
import untypedConnect from "undici/lib/api/api-connect.js";
// @ts-expect-error As above.
import untypedAgent from "undici/lib/dispatcher/env-http-proxy-agent.js";
// @ts-expect-error As above.
import untypedPool from "undici/lib/dispatcher/pool.js";
import { Failure } from "../failure.ts";
import { causeOf } from "./failures.ts";

const Agent = untypedAgent as typeof undici.EnvHttpProxyAgent;
const Pool = untypedPool as typeof undici.Pool;
const connect = untypedConnect as (this: undici.Pool, options: unknown) => Promise<unknown>;
/** Time limits are the step's. */
const UNTIMED = { headersTimeout: 0, bodyTimeout: 0 };
/** As long as a direct connection may take. Nothing can cancel the wait, which keeps a command from ending. */
const TUNNEL_MILLISECONDS = 10_000;
const LOOPBACK = /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])$/;

const direct = new Agent({ ...UNTIMED, httpProxy: "", httpsProxy: "" });
let proxied: undici.Dispatcher | undefined;

/** Only the package's index gives a pool the method that opens a tunnel. */
function tunnelsThrough(proxy: URL, options: object): undici.Dispatcher {
  const pool = new Pool(proxy, { ...options, headersTimeout: TUNNEL_MILLISECONDS });
  const blame = (error: unknown): never => {
    const cause = `The proxy at ${proxy.origin} opened no tunnel: ${causeOf(error)}.`;
    throw new Failure("resource_unavailable", `${cause} Check HTTPS_PROXY, or list the host in NO_PROXY.`, {
      cause: "server_error",
    });
  };
  return Object.assign(pool, { connect: (request: unknown) => connect.call(pool, request).catch(blame) });
}

/** A proxy cannot reach this machine's own servers, and few people list them in `NO_PROXY`. */
export function dispatcherFor({ hostname }: URL): undici.Dispatcher {
  if (LOOPBACK.test(hostname)) return direct;
  try {
    return (proxied ??= new Agent({
      // Many proxies open a tunnel only to port 443, so plain HTTP goes without one.
      proxyTunnel: false,
      clientFactory: tunnelsThrough,
      // The agent would not hand these on to the pool for plain HTTP.
      factory: (origin, options: object) => new Pool(origin, { ...options, ...UNTIMED }),
    }));
  } catch {
    const message =
      'HTTPS_PROXY and HTTP_PROXY must each be a whole URL, such as "http://proxy.example:8080".';
    throw new Failure("resource_unavailable", message);
  }
}
