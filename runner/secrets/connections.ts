/** Connections with `${…}` expanded. They hold credentials, so none goes into a journal. */
import { isWebAddress } from "../../language/checks/resources.ts";
import type { ConnectionSpec } from "../../language/documents/connection.ts";
import type { OAuthSpec } from "../../language/documents/oauth.ts";
import { Failure } from "../failure.ts";
import type { Variables } from "./variables.ts";
import type { Command } from "../processes/start.ts";
import { basicHeaderOf } from "./user-info.ts";

export interface OAuthClient {
  url: URL;
  id: string;
  secret: string;
  secretIn: "header" | "body";
  parameters: Record<string, string>;
  /** Has the run mask a credential from now on. */
  hide(credential: string): void;
}

export interface Connection {
  url: URL;
  headers: Record<string, string>;
  query: Record<string, string>;
  oauth?: OAuthClient;
}

export type McpServer =
  (Command & { transport: "stdio" }) | (Connection & { transport: NonNullable<ConnectionSpec["transport"]> });

function expandAll(values: Record<string, string> | undefined, variables: Variables): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values ?? {}).map(([key, value]) => [key, variables.expand(value)]),
  );
}

function webAddress(name: string, key: string, address: string): URL {
  if (isWebAddress(address)) return new URL(address);
  const message = `The "${key}" of "${name}" must expand to a URL that starts with "https://" or "http://".`;
  throw new Failure("invalid_graph", message);
}

function oauthClientOf(name: string, oauth: OAuthSpec, variables: Variables): OAuthClient {
  const url = webAddress(name, "token_url", variables.expand(oauth.token_url));
  url.username = url.password = "";
  return {
    url,
    id: variables.expand(oauth.client_id),
    secret: variables.expand(oauth.client_secret),
    secretIn: oauth.secret_in ?? "header",
    parameters: expandAll(oauth.parameters, variables),
    hide: (credential) => variables.hide(credential),
  };
}

export function connectionOf(name: string, spec: ConnectionSpec, variables: Variables): Connection {
  const url = webAddress(name, "url", variables.expand(spec.url ?? ""));
  const headers = { ...expandAll(spec.headers, variables), ...basicHeaderOf(url) };
  url.username = url.password = "";
  const oauth = spec.oauth && oauthClientOf(name, spec.oauth, variables);
  return { url, headers, query: expandAll(spec.query, variables), oauth };
}

export function mcpServerOf(
  name: string,
  spec: ConnectionSpec,
  variables: Variables,
  root: string,
): McpServer {
  if (spec.command === undefined)
    return { transport: spec.transport ?? "streamable-http", ...connectionOf(name, spec, variables) };
  return {
    transport: "stdio",
    command: variables.expand(spec.command),
    args: (spec.args ?? []).map((argument) => variables.expand(argument)),
    env: expandAll(spec.env, variables),
    cwd: root,
  };
}
