import type { ConnectionSpec } from "../../language/documents/connection.ts";
import type { SearchProvider } from "../../language/documents/search-connection.ts";
import { Failure } from "../failure.ts";
import type { Variables } from "../secrets/variables.ts";
import { type Connection, connectionOf } from "../secrets/connections.ts";
import { WIRES } from "./providers.ts";

/** Its key is among the headers, so it goes into no journal. */
export interface SearchEngine extends Connection {
  provider: SearchProvider;
}

export function searchEngineOf(name: string, spec: ConnectionSpec, variables: Variables): SearchEngine {
  const provider = spec.provider as SearchProvider;
  const wire = WIRES[provider];
  const connection = connectionOf(name, { ...spec, url: spec.url ?? wire.address }, variables);
  const key = variables.expand(spec.api_key ?? "");
  if (wire.keyHeaders && key === "")
    throw new Failure("resource_denied", `The "api_key" of "${name}" is empty. Set its variable in .env.`);
  // People paste the address with the path as often as without.
  const base = connection.url.pathname.replace(/\/+$/, "");
  connection.url.pathname = base.endsWith(wire.path) ? base : base + wire.path;
  return { ...connection, provider, headers: { ...connection.headers, ...wire.keyHeaders?.(key) } };
}
