import { type ConnectionSpec, isCredentialName, settingsOf } from "../../language/documents/connection.ts";
import { expandVariables, variablesIn } from "../../language/variables.ts";
import type { Variables } from "./variables.ts";
import { userInfoOf } from "./user-info.ts";

/** The service's own. No workflow uses them, but one that is pasted into an input must not reach a trace. */
export const SERVICE_SECRETS = [
  "AGENTGRAPH_TOKEN",
  "AGENTGRAPH_JWT_SECRET",
  "AGENTGRAPH_WORKER_SECRET",
  "AGENTGRAPH_DATABASE_URL",
];

/** Many APIs take their key as the user's name, with no password or a token one such as "X". */
const KEY_AS_USER = /^([^:]{12,}):(?:.?|api_token|x-oauth-basic)$/;

/** The whole pair is masked too, which hides a password that is too short to be masked alone. */
function partsOfBasic(pair: string): string[] {
  const secret = KEY_AS_USER.exec(pair)?.[1] ?? pair.slice(pair.indexOf(":") + 1);
  return [Buffer.from(pair).toString("base64"), secret];
}

/** A header such as `Bearer abc` or `a=1; b=2` is echoed in parts as often as whole. */
function partsOf(credential: string): string[] {
  const [, scheme = "", token] = /^(\w+) +(\S+)$/.exec(credential) ?? [];
  if (token !== undefined)
    return [token, ...(/^basic$/i.test(scheme) ? partsOfBasic(Buffer.from(token, "base64").toString()) : [])];
  // An Azure connection string also has the account's name and address, which are no secrets.
  const values = credential.matchAll(/(?<!AccountName|Endpoint|EndpointSuffix)=([^;=]+)/g);
  return [credential, ...Array.from(values, (found) => found[1] ?? "")];
}

function secretsInUserInfo(url: URL): string[] {
  const pair = userInfoOf(url);
  // A database's user is only a name.
  const isSecret = url.password !== "" || url.protocol.startsWith("http");
  return pair !== undefined && isSecret ? [url.password, ...partsOfBasic(pair)] : [];
}

/** Finds the values to mask in settings that are written with `${…}`. */
export class CredentialFinder {
  private readonly variables: Variables;

  constructor(variables: Variables) {
    this.variables = variables;
  }

  /** An unset variable is empty here: it fails only the step that uses it. */
  loosely(text = ""): string {
    return expandVariables(text, (name, fallback) => this.variables.get(name) ?? fallback ?? "");
  }

  inVariables(text = ""): string[] {
    return variablesIn(text).flatMap(({ name }) =>
      isCredentialName(name) || /webhook/i.test(name) ? (this.variables.get(name) ?? []) : [],
    );
  }

  inAddress(text: string | undefined): string[] {
    const url = URL.parse(this.loosely(text));
    const parameters = [...(url?.searchParams ?? [])].filter(([name]) => isCredentialName(name));
    return [
      ...this.inVariables(text),
      ...(url ? secretsInUserInfo(url) : []),
      ...parameters.flatMap(([, value]) => partsOf(value)),
    ];
  }

  inConnection(spec: ConnectionSpec): string[] {
    // Any setting may be an address, such as a database's with its password.
    const inSettings = settingsOf(spec).flatMap(({ value, isCredential }) => [
      ...this.inAddress(value),
      ...(isCredential ? partsOf(this.loosely(value)) : []),
    ]);
    return [...this.inAddress(spec.url), ...inSettings];
  }
}
