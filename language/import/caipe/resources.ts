/** CAIPE's models and MCP servers. */
import { expandVariables, variableName } from "../../variables.ts";
import { safeArguments, safeRecord, safeText } from "../credentials.ts";
import type { Field } from "../field.ts";
import { THE_OPERATOR } from "../operator.ts";
import { RESOURCES_FILE } from "../placeholders.ts";
import { credentialsOf } from "./server-credentials.ts";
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

function remoteServer(server: Entry, seed: Seed): object {
  const { name, field } = server;
  const { translation } = seed;
  const endpoint = field.at("endpoint");
  const { header, personal } = credentialsOf(server, translation);
  if (personal) {
    const message = `\`${name}\` acts as its caller, so it refuses each user until \`user_tokens\` has their token, or you set \`forward_token\`. Either is sent as \`Authorization\`.`;
    translation.note("todo", personal, message);
  }
  const unset = `\${${variableName(`${name} url`)}}`;
  if (!endpoint.text()) translation.note("todo", field, `\`${name}\` has no endpoint. Set \`${unset}\`.`);
  return {
    url: safeText(endpoint.text() || unset, name, endpoint, translation),
    headers: unlessEmpty(header),
    user_tokens: personal && {},
  };
}

function localServer(server: Entry, { translation }: Seed): object {
  const { name, field } = server;
  const { env, personal } = credentialsOf(server, translation);
  if (personal) {
    const message = `A program cannot act as its caller here, so in the service only the operator may use \`${name}\`. Give it a credential under \`env\`, and say who may share that under \`access\`.`;
    translation.note("todo", personal, message);
  }
  const command = field.at("command").text();
  return {
    command: command && safeText(command, name, field.at("command"), translation),
    args: unlessEmpty(safeArguments(field.at("args").texts(), name, field.at("args"), translation)),
    env: unlessEmpty({
      ...safeRecord(textsByKey(field.at("env")), name, field.at("env"), translation),
      ...env,
    }),
    access: personal && { owner: THE_OPERATOR },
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
