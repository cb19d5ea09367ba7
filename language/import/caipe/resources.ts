/** CAIPE's models and MCP servers. */
import { expandVariables, variableName } from "../../variables.ts";
import { credential, safeArguments, safeRecord, safeUrl } from "../credentials.ts";
import type { Field } from "../field.ts";
import { RESOURCES_FILE } from "../placeholders.ts";
import type { Entry, Seed } from "./seed.ts";

const PROVIDERS = new Map<string, object>([
  // CAIPE reaches any compatible server this way.
  [
    "openai",
    {
      provider: "openai",
      api_base: "${OPENAI_ENDPOINT:-https://api.openai.com/v1}",
      api_key: "${OPENAI_API_KEY}",
    },
  ],
  ["azure-openai", { provider: "azure" }],
  ["anthropic-claude", { provider: "anthropic" }],
  ["google-gemini", { provider: "gemini" }],
]);

/** `holder` has `model: {id, provider}`, or `model_id` beside `model_provider` or `provider`. */
export function modelOf(holder: Field, { placeholders, translation }: Seed, description?: string): string {
  const id = holder.at("model", "id").text() || holder.at("model_id").text();
  if (!id) return placeholders.model("llm", holder);
  const written =
    holder.at("model", "provider").text() ||
    holder.at("model_provider").text() ||
    holder.at("provider").text();
  const settled = (text: string): string => expandVariables(text, (name, fallback) => fallback ?? name);
  const provider = settled(written ?? "")
    .toLowerCase()
    .replaceAll("_", "-");
  if (written?.includes("${"))
    translation.note("changed", holder, "The model's provider no longer follows a variable.");
  const define = (name: string): void => {
    const native = PROVIDERS.get(provider);
    const model = provider === "aws-bedrock" ? `bedrock/${id}` : id;
    const spec = { provider: "litellm", model, ...native };
    translation.add(RESOURCES_FILE, { kind: "AgentModel", metadata: { name, description }, spec });
    const message = `The provider of \`${name}\` is reached through a LiteLLM proxy. Set \`LITELLM_PROXY_URL\`, or choose another provider.`;
    if (!native) translation.note("todo", holder, message);
  };
  return placeholders.once("model", `${provider} ${id}`, define, settled(id));
}

function textsByKey(field: Field): Record<string, string> {
  return Object.fromEntries(field.entries().map((entry) => [entry.key, entry.text() ?? ""]));
}

function unlessEmpty<T extends object>(value: T): T | undefined {
  return Object.keys(value).length > 0 ? value : undefined;
}

function remoteServer({ name, field }: Entry, { translation }: Seed): object {
  const [endpoint, auth] = [field.at("endpoint"), field.at("auth")];
  const headers = safeRecord(textsByKey(field.at("headers")), name, field.at("headers"), translation);
  const type = auth.at("type").peek;
  const isPersonal = type === "user_oauth";
  if (type === "bot_token") {
    auth.at("type").take();
    const reference = auth.at("secret_ref").text() ?? "";
    // Anything but a variable's name may be the secret itself.
    const token = /^[A-Z_][A-Z\d_]*$/.test(reference) ? `\${${reference}}` : reference;
    headers.Authorization = credential(
      `Bearer ${token || `\${${variableName(name)}_TOKEN}`}`,
      `${name} token`,
      auth,
      translation,
    );
  } else if (isPersonal) {
    auth.take();
    translation.note(
      "todo",
      auth,
      `There is no OAuth sign-in. \`${name}\` refuses each user until \`user_tokens\` has their token.`,
    );
  }
  const unset = `\${${variableName(`${name} url`)}}`;
  if (!endpoint.text()) translation.note("todo", field, `\`${name}\` has no endpoint. Set \`${unset}\`.`);
  return {
    url: safeUrl(endpoint.text() || unset, name, endpoint, translation),
    headers: unlessEmpty(headers),
    user_tokens: isPersonal ? {} : undefined,
  };
}

function localServer({ name, field }: Entry, { translation }: Seed): object {
  return {
    command: field.at("command").text(),
    args: unlessEmpty(safeArguments(field.at("args").texts(), name, field.at("args"), translation)),
    env: unlessEmpty(safeRecord(textsByKey(field.at("env")), name, field.at("env"), translation)),
  };
}

export function addServer(server: Entry, seed: Seed): void {
  const written = server.field.at("transport");
  const transport = written.text()?.toLowerCase() ?? (server.field.at("command").exists ? "stdio" : "http");
  if (!["stdio", "sse", "http"].includes(transport))
    seed.translation.note("changed", written, "`transport` is unknown, and is read as `http`.");
  const address = transport === "stdio" ? localServer(server, seed) : remoteServer(server, seed);
  const spec = { type: "mcp", transport: transport === "sse" ? transport : undefined, ...address };
  seed.translation.add(RESOURCES_FILE, { kind: "Connection", ...seed.envelope(server), spec });
}
