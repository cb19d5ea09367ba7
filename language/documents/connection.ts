import * as z from "zod";
import { type Json, own, valueAt } from "../json.ts";
import { expandable } from "../schema/roles.ts";
import type { Path } from "../yaml/tree.ts";
import { resourceAccess } from "./access.ts";
import { envelope, metadata } from "./envelope.ts";
import { oauthSchema } from "./oauth.ts";
import { searchFields } from "./search-connection.ts";

export const headerName = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]+$/, "A header's name cannot hold spaces or punctuation.");

/** Whether a header, parameter or variable of this name holds a credential. */
export function isCredentialName(name: string): boolean {
  return /auth(?!or(?!iz))|token|secret|passw|passphrase|cookie|credential|signature|(?<!idempotency.)key$|^sig$|(?:^|[_-])(?:pat|pass)$|[_-]pwd$/i.test(
    name,
  );
}

const CONNECTION_TYPES = ["http", "mcp", "a2a", "search", "sql", "storage"] as const;
export type ConnectionType = (typeof CONNECTION_TYPES)[number];

const spec = z.strictObject({
  type: z
    .enum(CONNECTION_TYPES)
    .describe(
      "What it connects to: a web API, an MCP server, an A2A agent, a search engine, a database or a store of files.",
    ),
  url: expandable
    .optional()
    .describe(
      "For `http`, the address that steps' paths are added to. For `mcp`, the server's endpoint. For `a2a`, the address of the agent or of its card. For `sql`, a `postgresql://` or `mysql://` URL.",
    ),
  headers: z
    .record(headerName, expandable)
    .optional()
    .describe("Sent with each request, such as `Authorization: Bearer ${TOKEN}`."),
  oauth: oauthSchema
    .optional()
    .describe("For `http`, `mcp` and `a2a`: get the bearer token with OAuth client credentials."),
  forward_token: z
    .boolean()
    .optional()
    .describe("For `http`, `mcp` and `a2a`: send the JWT of the service's caller as the bearer token."),
  user_tokens: z
    .record(z.string(), expandable)
    .optional()
    .describe("For `http`, `mcp` and `a2a`: each user's own bearer token, as `id: ${TOKEN}`."),
  query: z
    .record(z.string(), expandable)
    .optional()
    .describe("For `http`: parameters sent with each request."),
  ...searchFields,
  transport: z
    .enum(["streamable-http", "sse"])
    .optional()
    .describe("For `mcp` with a `url`: `streamable-http` by default, or `sse` for an older server."),
  command: expandable
    .optional()
    .describe("For `mcp`: the program that is the server, such as `npx`. It starts in the project's folder."),
  args: z.array(expandable).optional().describe("The arguments of `command`. No shell reads them."),
  env: z
    .record(z.string().regex(/^[A-Za-z_]\w*$/, 'Use letters, digits and "_".'), expandable)
    .optional()
    .describe("Variables for `command`, which otherwise gets only the likes of `PATH` and `HOME`."),
  password: expandable
    .optional()
    .describe("For `sql`: the password, which needs no escaping here as it does in `url`."),
  file: expandable.optional().describe("For `sql`: an SQLite file in the project."),
  folder: expandable.optional().describe("For `storage`: a folder in the project."),
  bucket: expandable.optional().describe("For `storage`: an S3 bucket."),
  container: expandable.optional().describe("For `storage`: an Azure Blob container."),
  prefix: expandable.optional().describe("The folder in the bucket or container that no path can leave."),
  region: expandable
    .optional()
    .describe("The bucket's region. The default is `AWS_REGION`, or else `us-east-1`."),
  endpoint: expandable.optional().describe("The address of an S3 server that is not Amazon's."),
  access_key_id: expandable
    .optional()
    .describe("For a bucket. Without it, the machine's AWS profile or role is used."),
  secret_access_key: expandable.optional().describe("The secret that goes with `access_key_id`."),
  session_token: expandable.optional().describe("The token that goes with a temporary `access_key_id`."),
  connection_string: expandable
    .optional()
    .describe("For a container: the account's connection string, with a key or a shared access signature."),
  access: resourceAccess.optional(),
});

export type ConnectionSpec = z.infer<typeof spec>;
type Key = keyof ConnectionSpec;

const BEARER = ["oauth", "forward_token", "user_tokens"] as const;

/** For each type, the ways to write it: the key that has the address, then the keys that go with that one. */
const FORMS: Record<ConnectionType, [Key, ...Key[]][]> = {
  http: [["url", "headers", "query", ...BEARER]],
  mcp: [
    ["command", "args", "env"],
    ["url", "headers", "transport", ...BEARER],
  ],
  a2a: [["url", "headers", ...BEARER]],
  search: [["provider", "url", "api_key", "headers"]],
  sql: [["url", "password"], ["file"]],
  storage: [
    ["folder"],
    ["bucket", "prefix", "region", "endpoint", "access_key_id", "secret_access_key", "session_token"],
    ["container", "prefix", "connection_string"],
  ],
};

/** The form whose address is written or, until one is, all of the type's. */
export function formsFor(written: { type?: unknown }): [string, ...string[]][] {
  const forms = own(FORMS, String(written.type)) ?? Object.values(FORMS).flat();
  const chosen = forms.find(([address]) => address in written);
  return (chosen ? [chosen] : forms).map((form) => [...form, "access"]);
}

/** The type that a reference needs is the key above it, as in `mcp: { connection: x }`, or its own, as in `mcp: x`. */
export function connectionTypeAt(path: Path): ConnectionType | undefined {
  if (path[1] === "sources") return "storage";
  const key = path.at(path.at(-1) === "connection" ? -2 : -1);
  return key === "file" ? "storage" : CONNECTION_TYPES.find((type) => type === key);
}

export const DATABASE_URL_FORM =
  'a URL such as "postgresql://user@host/database" or "mysql://user@host/database". A password that holds "/", "#" or "?" goes under "password". For SQLite, write "file" instead.';

export function dialectOf(url: string): "postgresql" | "mysql" | undefined {
  if (!URL.canParse(url)) return undefined;
  // Such a sign in a password ends the host early: the user's name would be looked up, and the rest shown.
  const { username, pathname, search, hash } = new URL(url);
  if (username === "" && (`${pathname}${hash}`.includes("@") || /^[^=]*@/.test(search))) return undefined;
  if (/^postgres(?:ql)?:\/\//i.test(url)) return "postgresql";
  return /^(?:mysql|mariadb):\/\//i.test(url) ? "mysql" : undefined;
}

export interface Setting {
  /** Empty for an argument that has none. */
  name: string;
  value: string;
  /** Below `spec`. */
  path: Path;
  isCredential: boolean;
}

/** Programs are often told where a credential is, or which kind to use. */
function programSetting(name: string, value: string, path: Path): Setting {
  const isAboutOne = /^no-|(?:file|path|dir|mode|type|method|ur[il]|application_credentials)$/i.test(name);
  return { name, value, path, isCredential: isCredentialName(name) && !isAboutOne };
}

/** Reads `--name=value`, `NAME=value`, `Name: value`, and the value after `--name`. */
function argumentSetting(argument: string, index: number, args: string[]): Setting {
  const [, name, value] = /^(?:--header=|-*)([\w-]+)(?:=|:(?!\/\/) *)(.*)$/s.exec(argument) ?? [];
  const flag = argument.startsWith("-") ? undefined : /^--?([\w-]+)$/.exec(args[index - 1] ?? "")?.[1];
  const flagged = programSetting(flag ?? "", argument, ["args", index]);
  return flagged.isCredential || name === undefined
    ? flagged
    : programSetting(name, value ?? "", flagged.path);
}

const SECRET_PATHS = [
  ["api_key"],
  ["password"],
  ["secret_access_key"],
  ["session_token"],
  ["connection_string"],
  ["oauth", "client_secret"],
];

/** Every value but the address, for the checker and the masker to look for credentials in. */
export function settingsOf(connection: ConnectionSpec): Setting[] {
  const sent = (["headers", "query", "user_tokens"] as const).flatMap((part) =>
    Object.entries(connection[part] ?? {}).map(([name, value]) => ({
      name,
      value,
      path: [part, name],
      isCredential: part === "user_tokens" || isCredentialName(name),
    })),
  );
  const variables = Object.entries(connection.env ?? {}).map(([name, value]) =>
    programSetting(name, value, ["env", name]),
  );
  const secrets = SECRET_PATHS.flatMap((path) => {
    const value = valueAt(connection as Json, path);
    return typeof value === "string" ? { name: path.at(-1) as string, value, path, isCredential: true } : [];
  });
  return [...sent, ...variables, ...secrets, ...(connection.args ?? []).map(argumentSetting)];
}

export const connectionSchema = envelope("Connection", "An outside system's address and credentials.", {
  metadata,
  spec: spec.describe("The address and credentials."),
});
