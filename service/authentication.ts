import { hash, timingSafeEqual } from "node:crypto";
import { createRemoteJWKSet, errors, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from "jose";
import { type Identity, OPERATOR } from "../language/documents/access.ts";
import { asList } from "../language/json.ts";
import { UserError } from "../language/problems.ts";
import type { Project } from "../language/project/project.ts";
import { Refusal } from "./refusal.ts";

export const SCOPES = [
  "agent:run",
  "agent:observe",
  "agent:control",
  "agent:approve",
  "metrics:read",
  "logs:read",
] as const;
export type Scope = (typeof SCOPES)[number];

export interface Caller extends Identity {
  scopes: readonly string[];
  /** Their JWT. The static token is never passed on. */
  token?: string;
}

export type Authenticate = (header: string | undefined) => Promise<Caller>;

const SHORTEST_SECRET_BYTES = 32;
const SECRET_ALGORITHMS = ["HS256", "HS384", "HS512"];
/** Faults of the key server, for which the caller is not to blame. */
const KEY_SERVER_FAULTS = ["ERR_JOSE_GENERIC", "ERR_JWKS_TIMEOUT", "ERR_JWKS_INVALID"];

function unauthenticated(message: string): Refusal {
  return new Refusal("unauthenticated", message, { "www-authenticate": "Bearer" });
}

/** PostgreSQL stores no NUL, and indexes no very long name. */
const USER = /^(?!agentgraph:)\P{Cc}{1,255}$/u;

function textsIn(claim: unknown): string[] {
  return asList(claim).filter((one) => typeof one === "string");
}

function callerOf(claims: JWTPayload, teamsClaim: string, token: string): Caller {
  const { sub: user } = claims;
  if (typeof user !== "string" || !USER.test(user)) {
    throw unauthenticated(
      'The token\'s "sub" must name a user in at most 255 characters, with no control character and no "agentgraph:" at its start.',
    );
  }
  const scopes = textsIn(claims.scope ?? claims.scp).flatMap((text) => text.split(" "));
  return { user, teams: textsIn(claims[teamsClaim]), scopes, token };
}

function keyOf(secret: string | undefined, address: string | undefined): JWTVerifyGetKey | undefined {
  if (secret && address)
    throw new UserError("Set AGENTGRAPH_JWT_SECRET or AGENTGRAPH_JWKS_URL, but not both.");
  if (secret) {
    if (Buffer.byteLength(secret) < SHORTEST_SECRET_BYTES)
      throw new UserError(`AGENTGRAPH_JWT_SECRET must have at least ${SHORTEST_SECRET_BYTES} bytes.`);
    const bytes = Buffer.from(secret);
    return () => bytes;
  }
  if (!address) return undefined;
  const url = URL.parse(address);
  const isLocal = url?.protocol === "http:" && ["localhost", "127.0.0.1", "[::1]"].includes(url.hostname);
  if (!url || (url.protocol !== "https:" && !isLocal))
    throw new UserError('AGENTGRAPH_JWKS_URL must start with "https://", unless it is on this machine.');
  return createRemoteJWKSet(url);
}

/** Refuses settings under which anyone, or no one, would be let in. */
export function authenticator(project: Project): Authenticate {
  const setting = (name: string): string | undefined =>
    project.variable(`AGENTGRAPH_${name}`)?.trim() || undefined;
  const [fixed, secret, issuer, audience] = ["TOKEN", "JWT_SECRET", "JWT_ISSUER", "JWT_AUDIENCE"].map(
    setting,
  );
  const key = keyOf(secret, setting("JWKS_URL"));
  if (!fixed && !key) {
    throw new UserError(
      "The service always authenticates. Set AGENTGRAPH_TOKEN, AGENTGRAPH_JWT_SECRET or AGENTGRAPH_JWKS_URL, in the environment or the project's .env.",
    );
  }
  if (key && !secret && !audience)
    throw new UserError(
      "Set AGENTGRAPH_JWT_AUDIENCE too, or tokens that the provider issued for other services would do.",
    );
  const teamsClaim = setting("JWT_TEAMS_CLAIM") ?? "teams";
  const options = {
    issuer,
    audience,
    requiredClaims: ["exp"],
    ...(secret && { algorithms: SECRET_ALGORITHMS }),
  };
  const digest = fixed && hash("sha256", fixed, "buffer");

  return async (header = "") => {
    const token = /^Bearer +(.+)$/i.exec(header)?.[1];
    if (token === undefined) throw unauthenticated('Send a token, as "Authorization: Bearer …".');
    if (digest && timingSafeEqual(digest, hash("sha256", token, "buffer")))
      return { user: OPERATOR, teams: [], scopes: SCOPES };
    if (!key) throw unauthenticated("The token is wrong.");
    const { payload } = await jwtVerify(token, key, options).catch((error: Error) => {
      if (error instanceof errors.JOSEError && !KEY_SERVER_FAULTS.includes(error.code))
        throw unauthenticated(`The token is refused: ${error.message}.`);
      throw new Refusal(
        "unavailable",
        "The keys at AGENTGRAPH_JWKS_URL cannot be read, so no JWT can be checked.",
      );
    });
    return callerOf(payload, teamsClaim, token);
  };
}
