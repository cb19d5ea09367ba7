/** OAuth's client credentials grant (RFC 6749, section 4.4). */
import * as z from "zod";
import { untilAborted } from "../concurrency/abort.ts";
import { beforeSending, Failure } from "../failure.ts";
import type { OAuthClient } from "../secrets/connections.ts";
import { connectionFailure, statusFailure } from "./failures.ts";
import { type Outgoing, readText, send } from "./send.ts";

const GRANT_MILLISECONDS = 30_000;
/** A token is replaced once this share of its life has passed, so that none expires on its way. */
const USEFUL_LIFE = 0.9;

const grantSchema = z.object({
  access_token: z.string().min(1),
  // Some servers write it as text.
  expires_in: z.coerce.number().positive().catch(Infinity),
});

interface Grant {
  token: Promise<string>;
  staleAt: number;
}

/** Shared by all runs of the process, since servers ration tokens. They are never stored. */
const grants = new Map<string, Grant>();

function basicTokenOf({ id, secret }: OAuthClient): string {
  return btoa([id, secret].map(encodeURIComponent).join(":"));
}

function requestOf(client: OAuthClient): Outgoing {
  const { url, id, secret, secretIn, parameters } = client;
  const form = new URLSearchParams({ ...parameters, grant_type: "client_credentials" });
  const credentials: Record<string, string> = {};
  if (secretIn === "body") {
    form.set("client_id", id);
    form.set("client_secret", secret);
  } else credentials.authorization = `Basic ${basicTokenOf(client)}`;
  return {
    url,
    method: "POST",
    headers: { accept: "application/json", "content-type": "application/x-www-form-urlencoded" },
    credentials,
    body: form.toString(),
    signal: AbortSignal.timeout(GRANT_MILLISECONDS),
    // A redirect would take the body, and the secret in it, along.
    keepsToUrl: true,
  };
}

async function askForToken(client: OAuthClient): Promise<z.infer<typeof grantSchema>> {
  const who = `The token server at ${client.url.origin}`;
  const response = await send(requestOf(client));
  if (!response.ok) {
    const { status, headers } = response;
    const advice = status < 429 ? 'Check the connection\'s "oauth".' : undefined;
    const refusal = statusFailure({ who, status, said: await readText(response), headers, advice });
    // The protocol answers a wrong secret or scope with 400.
    throw status === 400 ? Failure.from({ ...refusal.detail, code: "resource_denied" }) : refusal;
  }
  // The answer is not quoted: it may hold a token under another name.
  const { data } = grantSchema.safeParse(await response.json().catch(() => undefined));
  if (data) return data;
  throw new Failure("resource_denied", `${who} gave no "access_token". Check "token_url".`);
}

function newGrant(client: OAuthClient): Grant {
  const grant: Grant = {
    staleAt: Infinity,
    token: askForToken(client).then(
      ({ access_token, expires_in }) => {
        grant.staleAt = Date.now() + expires_in * 1000 * USEFUL_LIFE;
        return access_token;
      },
      (error: unknown) => {
        grant.staleAt = 0;
        throw beforeSending(connectionFailure(error, client.url, 'Check "token_url".'));
      },
    ),
  };
  return grant;
}

function grantFor(client: OAuthClient): Grant {
  const key = JSON.stringify(client);
  const known = grants.get(key);
  const grant = known && Date.now() < known.staleAt ? known : newGrant(client);
  grants.set(key, grant);
  return grant;
}

/** Sends with the client's token, if there is a client, and once more with a new token if the server refuses it. */
export async function sendAs(client: OAuthClient | undefined, request: Outgoing): Promise<Response> {
  if (!client) return send(request);
  client.hide(basicTokenOf(client));
  for (let isLast = false; ; isLast = true) {
    const grant = grantFor(client);
    const token = await untilAborted(grant.token, request.signal);
    client.hide(token);
    const credentials = { ...request.credentials, authorization: `Bearer ${token}` };
    const response = await send({ ...request, credentials });
    // After a redirect, the first server may have done the work. A response's URL has no fragment.
    const wasRedirected = response.url !== request.url.href.split("#")[0];
    if (isLast || response.status !== 401 || wasRedirected) return response;
    grant.staleAt = 0;
    await response.body?.cancel();
  }
}
