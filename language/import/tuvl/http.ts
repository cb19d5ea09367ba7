/** Calls to web APIs and MCP servers. Addresses, variables and credentials move into connections. */
import { variableName } from "../../variables.ts";
import { safeRecord, safeText } from "../credentials.ts";
import type { Field } from "../field.ts";
import { credentialsIn, isSecretName } from "../find-credentials.ts";
import type { Body, Flow } from "./flow.ts";
import { expandable, mcpSpec, textsOf, unlessEmpty } from "./resources.ts";

type Entry = [key: string, value: string];

function isShared([key, value]: Entry, { translation }: Flow): boolean {
  if (value.includes("{{")) return false;
  return (
    value.includes("${") ||
    isSecretName(key) ||
    /^(?:Bearer|Basic) /i.test(value) ||
    credentialsIn(value, translation.holdsToken).length > 0
  );
}

/** The entries that a connection must hold, and the templates that stay in the step. A key may repeat. */
function divided(entries: Entry[], flow: Flow, owner: string, place: Field): [object, object] {
  const shared = entries.filter((entry) => isShared(entry, flow));
  for (const [key, same] of Map.groupBy(shared, ([name]) => name))
    if (same.length > 1)
      flow.translation.note("dropped", place, `A connection holds one \`${key}\`, so only the last is sent.`);
  const own = Map.groupBy(
    entries.filter((entry) => !isShared(entry, flow)),
    ([key]) => key,
  );
  return [
    safeRecord(Object.fromEntries(shared), owner, place, flow.translation),
    Object.fromEntries(
      [...own].map(([key, same]) => {
        const values = same.map(([, value]) => flow.expressions.text(place, value));
        return [key, values.length > 1 ? values : values[0]];
      }),
    ),
  ];
}

export function httpCall(flow: Flow, id: string, http: Field, settings: object): Body {
  const { translation, expressions } = flow;
  const field = http.at("url");
  const [, address = "", search = ""] = /^([^?]*)\??(.*)$/s.exec(expandable(field.text() ?? "")) ?? [];
  let [, base = "", path = ""] = /^((?:\$\{[^}]*\}|:\/\/|[^/])*)(.*)$/s.exec(address) ?? [];
  if (base.includes("{{")) {
    base = `\${${variableName(`${id} url`)}}`;
    translation.note(
      "todo",
      field,
      `A value cannot choose a request's host here. Set \`${base}\` to the address.`,
    );
  }
  // A variable further on can expand only in the connection.
  const last = path.lastIndexOf("${");
  const end =
    last < 0 || path.slice(0, last).includes("{{")
      ? 0
      : (/\}[^/]*/.exec(path.slice(last))?.[0].length ?? 0) + path.indexOf("}", last);
  [base, path] = [base + path.slice(0, end), path.slice(end)];
  const parameters = [
    ...[...new URLSearchParams(search.replaceAll(/\{\{.*?\}\}/g, encodeURIComponent))].filter(
      ([key]) => !http.at("query", key).exists,
    ),
    ...http
      .at("query")
      .entries()
      .flatMap((entry) => entry.texts().map((text): Entry => [entry.key, expandable(text)])),
  ];
  const [sharedHeaders, headers] = divided(
    Object.entries(textsOf(http.at("headers"))),
    flow,
    id,
    http.at("headers"),
  );
  const [sharedQuery, query] = divided(parameters, flow, id, field);
  const connection = flow.connection(id, {
    type: "http",
    url: safeText(base, id, field, translation),
    headers: unlessEmpty(sharedHeaders),
    query: unlessEmpty(sharedQuery),
  });
  const body = expressions.value(http.at("body"));
  if (JSON.stringify([body, headers, query, path]).includes("${"))
    translation.note(
      "todo",
      http,
      "Variables expand only in a connection, so those left in this request are sent as written.",
    );
  const request = {
    connection,
    url: expressions.text(field, path) || undefined,
    method: (http.at("method").text() ?? "GET").toUpperCase(),
    query: unlessEmpty(query),
    headers: unlessEmpty(headers),
    body,
  };
  return { kind: "APICall", http: { ...request, ...settings } };
}

/** The connection for a field that names an `mcp` artifact. One that is absent is left to the checker. */
export function mcpConnection(flow: Flow, server: Field): string {
  const { name, spec } = flow.catalog.artifact(server) ?? {};
  if (name === undefined || !spec) return (server.text() ?? "").replaceAll(/^artifact:\/\/|@\d+$/g, "");
  return flow.connection(name, mcpSpec(spec, name, flow.translation));
}
