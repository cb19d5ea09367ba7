/** The connections beneath `fetch`. Node's own ignore the proxy variables, and give up after five silent minutes. */
import type { Dispatcher, EnvHttpProxyAgent } from "undici";
// @ts-expect-error It has no types here. The package's index loads three times as slowly, and changes the global `fetch`.
import untyped from "undici/lib/dispatcher/env-http-proxy-agent.js";
import { Failure } from "../failure.ts";

const Agent = untyped as typeof EnvHttpProxyAgent;
/** Time limits are the step's. */
const UNTIMED = { headersTimeout: 0, bodyTimeout: 0 };
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

const direct = new Agent({ ...UNTIMED, httpProxy: "", httpsProxy: "" });
let proxied: Dispatcher | undefined;

/** A proxy cannot reach this machine's own servers, and few people list them in `NO_PROXY`. */
export function dispatcherFor({ hostname }: URL): Dispatcher {
  if (LOOPBACK.test(hostname)) return direct;
  try {
    // Many proxies open a tunnel only to port 443, so plain HTTP goes without one.
    return (proxied ??= new Agent({ ...UNTIMED, proxyTunnel: false }));
  } catch {
    const message =
      'HTTPS_PROXY and HTTP_PROXY must each be a whole URL, such as "http://proxy.example:8080".';
    throw new Failure("resource_unavailable", message);
  }
}
