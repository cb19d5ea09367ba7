import { type ConnectionSpec, isCredentialName, settingsOf } from "../../language/documents/connection.ts";
import { expandVariables, variablesIn } from "../../language/variables.ts";
import type { Variables } from "../models/endpoint.ts";
import { basicCredential } from "./connections.ts";

/** A header such as `Bearer abc` or `a=1; b=2` is echoed in parts as often as whole. */
function partsOf(credential: string): string[] {
  const [, scheme = "", token = ""] = /^(\w+) +(\S+)$/.exec(credential) ?? [];
  const decoded = /^basic$/i.test(scheme)
    ? Buffer.from(token, "base64").toString().split(":").slice(1).join(":")
    : "";
  // An Azure connection string also has the account's name and address, which are no secrets.
  const values = credential.matchAll(/(?<!AccountName|Endpoint|EndpointSuffix)=([^;=]+)/g);
  const cookies = Array.from(values, (found) => found[1] ?? "");
  return token === "" ? [credential, ...cookies] : [token, decoded];
}

function passwordsIn(url: URL | null): string[] {
  if (!url?.password) return [];
  try {
    return [url.password, decodeURIComponent(url.password), basicCredential(url)];
  } catch {
    // A "%" in it begins no escape.
    return [url.password];
  }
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
      ...passwordsIn(url),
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
