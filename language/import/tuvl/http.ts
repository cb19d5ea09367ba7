/** Calls to web APIs and MCP servers. Addresses, variables and credentials move into connections. */
import { variableName } from "../../variables.ts";
import { isSecretName, safeRecord, safeUrl } from "../credentials.ts";
import type { Field } from "../field.ts";
import type { Body, Flow } from "./flow.ts";
import { expandable, mcpSpec, textsOf, unlessEmpty } from "./resources.ts";

/** The entries that a connection must hold, and the templates that stay in the step. */
function divided(record: Record<string, string>, flow: Flow, owner: string, place: Field): [object, object] {
  const isShared = ([key, value]: [string, string]): boolean =>
    !value.includes("{{") && (value.includes("${") || isSecretName(key) || /^(?:Bearer|Basic) /i.test(value));
  const entries = Object.entries(record);
  return [
    safeRecord(Object.fromEntries(entries.filter(isShared)), owner, place, flow.translation),
    Object.fromEntries(
      entries
        .filter((entry) => !isShared(entry))
        .map(([key, value]) => [key, flow.expressions.text(place, value)]),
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
  const parameters = {
    ...Object.fromEntries(new URLSearchParams(search.replaceAll(/\{\{.*?\}\}/g, encodeURIComponent))),
    ...textsOf(http.at("query")),
  };
  const [sharedHeaders, headers] = divided(textsOf(http.at("headers")), flow, id, http.at("headers"));
  const [sharedQuery, query] = divided(parameters, flow, id, field);
  const connection = flow.connection(id, {
    type: "http",
    url: safeUrl(base, id, field, translation),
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
