import * as z from "zod";
import { own } from "../json.ts";
import { expandable } from "../schema/roles.ts";
import type { Path } from "../yaml/tree.ts";
import { envelope, metadata } from "./envelope.ts";

export const headerName = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]+$/, "A header's name cannot hold spaces or punctuation.");

/** Whether a header, parameter or variable of this name holds a credential. */
export function isCredentialName(name: string): boolean {
  return /auth(?!or(?!iz))|token|secret|passw|cookie|credential|signature|(?<!idempotency.)key$|^sig$|(?:^|[_-])pat$/i.test(
    name,
  );
}

export const CONNECTION_TYPES = ["http", "mcp", "a2a"] as const;
export type ConnectionType = (typeof CONNECTION_TYPES)[number];

const spec = z.strictObject({
  type: z.enum(CONNECTION_TYPES).describe("What it connects to: a web API, an MCP server or an A2A agent."),
  url: expandable
    .optional()
    .describe(
      "For `http`, the address that steps' paths are added to. For `mcp`, the server's endpoint. For `a2a`, the address of the agent or of its card.",
    ),
  headers: z
    .record(headerName, expandable)
    .optional()
    .describe("Sent with each request, such as `Authorization: Bearer ${TOKEN}`."),
  query: z
    .record(z.string(), expandable)
    .optional()
    .describe("For `http`: parameters sent with each request."),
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
});

export type ConnectionSpec = z.infer<typeof spec>;
type Key = keyof ConnectionSpec;

/** For each type, the ways to write it: the key that has the address, then the keys that go with that one. */
const FORMS: Record<ConnectionType, [Key, ...Key[]][]> = {
  http: [["url", "headers", "query"]],
  mcp: [
    ["command", "args", "env"],
    ["url", "headers", "transport"],
  ],
  a2a: [["url", "headers"]],
};

/** The form whose address is written or, until one is, all of the type's. */
export function formsFor(written: { type?: unknown }): [string, ...string[]][] {
  const forms = own(FORMS, String(written.type)) ?? Object.values(FORMS).flat();
  const chosen = forms.find(([address]) => address in written);
  return chosen ? [chosen] : forms;
}

/** The type that a reference needs is the key above it, as in `mcp: { connection: x }`, or its own, as in `mcp: x`. */
export function connectionTypeAt(path: Path): ConnectionType | undefined {
  const key = path.at(path.at(-1) === "connection" ? -2 : -1);
  return CONNECTION_TYPES.find((type) => type === key);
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

/** Every value but the address, for the checker and the masker to look for credentials in. */
export function settingsOf(connection: ConnectionSpec): Setting[] {
  const sent = (["headers", "query"] as const).flatMap((part) =>
    Object.entries(connection[part] ?? {}).map(([name, value]) => ({
      name,
      value,
      path: [part, name],
      isCredential: isCredentialName(name),
    })),
  );
  const variables = Object.entries(connection.env ?? {}).map(([name, value]) =>
    programSetting(name, value, ["env", name]),
  );
  return [...sent, ...variables, ...(connection.args ?? []).map(argumentSetting)];
}

export const connectionSchema = envelope("Connection", "An outside system's address and credentials.", {
  metadata,
  spec: spec.describe("The address and credentials."),
});
