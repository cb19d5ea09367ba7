/** Connections with `${…}` expanded. They hold credentials, so none goes into a journal. */
import { isWebAddress } from "../../language/checks/resources.ts";
import type { ConnectionSpec } from "../../language/documents/connection.ts";
import { Failure } from "../failure.ts";
import type { Variables } from "../models/endpoint.ts";
import type { Command } from "../processes/start.ts";

export interface Connection {
  url: URL;
  headers: Record<string, string>;
  query: Record<string, string>;
}

export type McpServer =
  (Command & { transport: "stdio" }) | (Connection & { transport: NonNullable<ConnectionSpec["transport"]> });

export function basicCredential(url: URL): string {
  return Buffer.from(`${decodeURIComponent(url.username)}:${decodeURIComponent(url.password)}`).toString(
    "base64",
  );
}

function expandAll(values: Record<string, string> | undefined, variables: Variables): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values ?? {}).map(([key, value]) => [key, variables.expand(value)]),
  );
}

export function connectionOf(name: string, spec: ConnectionSpec, variables: Variables): Connection {
  const address = variables.expand(spec.url ?? "");
  if (!isWebAddress(address))
    throw new Failure(
      "invalid_graph",
      `The "url" of "${name}" must expand to a URL that starts with "https://" or "http://".`,
    );
  const url = new URL(address);
  const headers = expandAll(spec.headers, variables);
  if (url.username !== "") headers.authorization = `Basic ${basicCredential(url)}`;
  url.username = url.password = "";
  return { url, headers, query: expandAll(spec.query, variables) };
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
