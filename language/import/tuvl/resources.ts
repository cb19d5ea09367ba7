/** Models, tables, collections and MCP servers. */
import { PROVIDERS } from "../../documents/agent-model.ts";
import { isObject, own } from "../../json.ts";
import { credential, safeArguments, safeRecord, safeText } from "../credentials.ts";
import type { Field } from "../field.ts";
import type { Translation } from "../translation.ts";
import type { Catalog, TuvlDocument } from "./catalog.ts";

export const CONNECTIONS = "connections.agent.yaml";
const PROVIDER_ALIASES: Record<string, string> = {
  ollama_chat: "ollama",
  google: "gemini",
  litellm_proxy: "litellm",
};
const FIELD_TYPES: Record<string, string> = {
  text: "string",
  varchar: "string",
  bytea: "string",
  bigint: "integer",
  smallint: "integer",
  numeric: "number",
  float: "number",
  timestamptz: "timestamp",
  jsonb: "json",
};

/** tuvl writes a fallback after a plain colon. */
export function expandable(text: string): string {
  return text.replaceAll(/\$\{(\w+):-?([^}]*)\}/g, "${$1:-$2}");
}

export function textsOf(mapping: Field): Record<string, string> {
  return Object.fromEntries(mapping.entries().map((entry) => [entry.key, expandable(entry.text() ?? "")]));
}

export function unlessEmpty<Value extends object>(value: Value): Value | undefined {
  return Object.keys(value).length > 0 ? value : undefined;
}

export function envelopeOf(
  { name, root }: TuvlDocument,
  kind: string,
  spec: object,
  translation: Translation,
): object {
  const metadata = { name, description: root.at("metadata", "description").text()?.trim() };
  return { kind, metadata, enabled: translation.isEnabled(root) ? undefined : false, spec };
}

/** tuvl names models as LiteLLM does, so one of a provider that we lack is left to a LiteLLM proxy. */
function servedBy(
  field: Field,
  stated: string | undefined,
  translation: Translation,
): { provider: string; model: string } {
  const written = expandable(field.text() ?? "");
  const [, prefix = stated === undefined || stated === "litellm" ? "openai" : stated, model = written] =
    /^([\w-]+)\/(.+)$/.exec(written) ?? [];
  const provider = own(PROVIDER_ALIASES, prefix) ?? prefix;
  if (written.startsWith("${"))
    translation.note(
      "todo",
      field,
      `The model comes from a variable. Set it to one of ${provider}'s, without a prefix.`,
    );
  if ((PROVIDERS as readonly string[]).includes(provider)) return { provider, model };
  translation.note(
    "todo",
    field,
    `Models of \`${prefix}\` are reached through a LiteLLM proxy. Set LITELLM_PROXY_URL.`,
  );
  return { provider: "litellm", model: `${prefix}/${model}` };
}

/** What a step writes for a model: a preset's name, or `provider/name`. */
export function modelNamed(field: Field, translation: Translation, stated?: string): string | undefined {
  const written = field.text();
  if (written === undefined || (stated === undefined && !written.includes("/"))) return written;
  const { provider, model } = servedBy(field, stated, translation);
  return `${provider}/${model}`;
}

function addModel(document: TuvlDocument, translation: Translation): void {
  const { spec, name } = document;
  const isDecision = spec.at("type").text() === "decision";
  const stated = spec.at("provider").text();
  if (isDecision && stated !== "llm" && stated !== "litellm")
    translation.note(
      "todo",
      spec.at("provider"),
      "This decision provider does not exist here. Name a chat model.",
    );
  const served = servedBy(spec.at("model"), stated === "llm" ? undefined : stated, translation);
  const [base, key] = [spec.at("api_base"), spec.at("api_key")];
  // A provider's own key must not go to a proxy that the source never named.
  if (served.provider === "litellm" && !base.exists)
    translation.drop(key, "give the provider's key to the proxy.");
  const keepsKey = key.text() && (served.provider !== "litellm" || base.exists);
  translation.add(
    "models.agent.yaml",
    envelopeOf(
      document,
      "AgentModel",
      {
        ...served,
        api_base: base.text() && safeText(expandable(base.text() ?? ""), name, base, translation),
        api_key: keepsKey
          ? credential(expandable(key.text() ?? ""), `${name} api key`, key, translation)
          : undefined,
        ...Object.fromEntries(
          ["temperature", "top_p", "max_tokens", "timeout"].map((one) => [one, spec.at(one).number()]),
        ),
      },
      translation,
    ),
  );
}

function fieldOf(field: Field, translation: Translation): object {
  const type = field.at("type").text() ?? "";
  // An index changes no result, and `input` only shapes tuvl's generated endpoints.
  for (const key of ["index", "input"]) field.at(key).take();
  if (field.at("secure").flag())
    translation.note(
      "changed",
      field,
      "`secure` has no counterpart, so a workflow that uses this table is disabled.",
    );
  return {
    name: field.at("name").text(),
    type: own(FIELD_TYPES, type) ?? type,
    description: field.at("description").text(),
    enum_values: unlessEmpty(field.at("enum_values").texts()),
    ...Object.fromEntries(
      ["primary_key", "required", "unique"].map((key) => [key, field.at(key).flag() || undefined]),
    ),
    default: field.at("default").take(),
  };
}

function addTable(document: TuvlDocument, translation: Translation): void {
  const { spec, name } = document;
  for (const key of ["tablename", "datasource", "schema"]) spec.at(key).take();
  translation.note(
    "changed",
    spec,
    `\`${name}\` is kept in the project's own store. It starts empty, and has no endpoints of its own.`,
  );
  translation.drop(spec.at("access"), "it guarded those endpoints. Only workflows reach the table.");
  const fields = spec
    .at("fields")
    .items()
    .map((field) => fieldOf(field, translation));
  translation.add("tables.agent.yaml", envelopeOf(document, "ModelDefinition", { fields }, translation));
}

/** The entries of a registry, and the documents that hold just one. */
function registered(catalog: Catalog, noun: string, list: string): { name: string; entry: Field }[] {
  return catalog.ofKind(`${noun}Registry`, `${noun}Config`).flatMap(({ kind, name, root, spec }) => {
    root.at("metadata").take();
    if (!catalog.translation.isEnabled(root)) return [];
    const entries = kind.endsWith("Config") ? [spec] : spec.at(list).items();
    return entries
      .filter((entry) => catalog.translation.isEnabled(entry))
      .map((entry) => ({ name: entry.at("name").text() ?? name, entry }));
  });
}

function addCollections(catalog: Catalog): void {
  const { translation } = catalog;
  const embeddings = registered(catalog, "Embedding", "embeddings");
  for (const { name, entry } of registered(catalog, "Collection", "collections")) {
    const wanted = entry.at("embedding").text() ?? "default";
    const embedding = embeddings.find((one) => one.name === wanted)?.entry;
    const model =
      embedding &&
      modelNamed(embedding.at("model"), translation, embedding.at("provider").text() ?? "openai");
    translation.note(
      "changed",
      entry,
      `\`${name}\` starts empty: ingest its documents again, or give it \`sources\`.`,
    );
    translation.add("knowledge.agent.yaml", {
      kind: "Knowledge",
      metadata: { name, description: entry.at("description").text() },
      spec: { embedding: model && { model } },
    });
  }
}

/** Whether these settings keep a search to a part of its collection, which cannot be done here. */
export function limitsSearch(settings: Field): boolean {
  const filters = ["filter", "metadata_filter"].map((key) => settings.at(key).take() ?? {});
  return (
    (settings.at("scope").take() ?? "global") !== "global" ||
    filters.some((one) => JSON.stringify(one) !== "{}")
  );
}

export function addResources(catalog: Catalog): void {
  for (const document of catalog.ofKind("AgentModel")) addModel(document, catalog.translation);
  for (const document of catalog.ofKind("ModelDefinition")) addTable(document, catalog.translation);
  addCollections(catalog);
}

/** The `spec` of a connection, from an `mcp` artifact or from the same keys inside a v0 step. */
export function mcpSpec(server: Field, name: string, translation: Translation): object {
  server.at("type").take();
  const transport = server.at("transport").text() ?? "sse";
  const record = (key: string): object | undefined =>
    isObject(server.at(key).peek)
      ? safeRecord(textsOf(server.at(key)), name, server.at(key), translation)
      : undefined;
  if (transport === "stdio") {
    const args = safeArguments(
      server.at("args").texts().map(expandable),
      name,
      server.at("args"),
      translation,
    );
    return {
      type: "mcp",
      command: safeText(
        expandable(server.at("command").text() ?? ""),
        name,
        server.at("command"),
        translation,
      ),
      args: unlessEmpty(args),
      env: record("env"),
    };
  }
  const url = safeText(expandable(server.at("url").text() ?? ""), name, server.at("url"), translation);
  return {
    type: "mcp",
    url,
    transport: transport === "sse" ? transport : undefined,
    headers: record("headers"),
  };
}
