import { type ConnectionSpec, isCredentialName } from "../../language/documents/connection.ts";
import { own } from "../../language/json.ts";
import type { Project } from "../../language/project/project.ts";
import type { Origin, Snapshot } from "../../language/project/snapshot.ts";
import { isWebAddress } from "../../language/checks/resources.ts";
import { expandVariables, variablesIn } from "../../language/variables.ts";
import type { Host } from "../host.ts";
import { Failure } from "../failure.ts";
import { type Endpoint, endpointOf, standardVariables, type Variables } from "../models/endpoint.ts";
import { Masker } from "./mask.ts";

export interface Connection {
  url: URL;
  headers: Record<string, string>;
  query: Record<string, string>;
}

/** A header such as `Bearer abc` or `a=1; b=2` is echoed in parts as often as whole. */
function partsOf(credential: string): string[] {
  const [, scheme = "", token = ""] = /^(\w+) +(\S+)$/.exec(credential) ?? [];
  const decoded = /^basic$/i.test(scheme)
    ? Buffer.from(token, "base64").toString().split(":").slice(1).join(":")
    : "";
  const cookies = Array.from(credential.matchAll(/=([^;=]+)/g), (found) => found[1] ?? "");
  return token === "" ? [credential, ...cookies] : [token, decoded];
}

function basicCredential(url: URL): string {
  return Buffer.from(`${decodeURIComponent(url.username)}:${decodeURIComponent(url.password)}`).toString(
    "base64",
  );
}

/** A snapshot's models and connections with `${…}` expanded. One that lacks a value fails only when it is used. */
export class Resources implements Variables {
  readonly masker: Masker;
  private readonly snapshot: Snapshot;
  private readonly project: Project;
  private readonly secrets: Record<string, string>;
  private readonly endpoints = new Map<string, Endpoint>();

  private constructor(snapshot: Snapshot, project: Project, secrets: Record<string, string>) {
    this.snapshot = snapshot;
    this.project = project;
    this.secrets = secrets;
    this.masker = new Masker(this.credentials());
  }

  static async of(snapshot: Snapshot, project: Project, host: Host): Promise<Resources> {
    const { models, connections, settings } = snapshot;
    const names = [
      ...variablesIn(JSON.stringify([models, connections, settings])).map(({ name }) => name),
      ...Object.values(models).flatMap(({ spec }) => standardVariables(spec.provider)),
    ];
    const unset = [...new Set(names)].filter((name) => project.variable(name) === undefined);
    return new Resources(
      snapshot,
      project,
      (unset.length > 0 && (await host.readSecrets?.(project.root, unset))) || {},
    );
  }

  /** Trimmed, since a key that was pasted with its line break is refused for no visible reason. */
  get(name: string): string | undefined {
    return (this.project.variable(name) ?? own(this.secrets, name))?.trim() || undefined;
  }

  unset(name: string): Failure {
    return new Failure("resource_denied", this.project.howToSet(name));
  }

  expand(text: string): string {
    return expandVariables(text, (name, fallback) => {
      const value = this.get(name) ?? fallback;
      if (value === undefined) throw this.unset(name);
      return value;
    });
  }

  model(name: string): Endpoint {
    const { spec, origin } = this.resource(this.snapshot.models, name);
    const endpoint =
      this.endpoints.get(name) ?? blaming(origin, () => ({ ...endpointOf(name, spec, this), origin }));
    this.endpoints.set(name, endpoint);
    return endpoint;
  }

  connection(name: string): Connection {
    const { spec, origin } = this.resource(this.snapshot.connections, name);
    const expandAll = (values: ConnectionSpec["headers"] = {}): Record<string, string> =>
      Object.fromEntries(Object.entries(values).map(([key, value]) => [key, this.expand(value)]));
    return blaming(origin, () => {
      const address = this.expand(spec.url);
      if (!isWebAddress(address))
        throw new Failure(
          "invalid_graph",
          `The "url" of "${name}" must expand to a URL that starts with "https://" or "http://".`,
        );
      const url = new URL(address);
      const headers = expandAll(spec.headers);
      if (url.username !== "") headers.authorization = `Basic ${basicCredential(url)}`;
      url.username = url.password = "";
      return { url, headers, query: expandAll(spec.query) };
    });
  }

  private resource<Resource>(resources: Record<string, Resource>, name: string): Resource {
    const resource = own(resources, name);
    if (!resource) throw new Failure("invalid_graph", `The run's snapshot has nothing named "${name}".`);
    return resource;
  }

  private credentials(): string[] {
    const { models, connections, settings } = this.snapshot;
    const loosely = (text = ""): string =>
      expandVariables(text, (name, fallback) => this.get(name) ?? fallback ?? "");
    const inVariables = (text = ""): string[] =>
      variablesIn(text).flatMap(({ name }) =>
        isCredentialName(name) || /webhook/i.test(name) ? (this.get(name) ?? []) : [],
      );
    const inFields = (fields: Iterable<[string, string]>): string[] =>
      [...fields].flatMap(([name, value]) => [
        ...inVariables(value),
        ...(isCredentialName(name) ? partsOf(loosely(value)) : []),
      ]);
    const inAddress = (text: string | undefined): string[] => {
      const url = URL.parse(loosely(text));
      const password = url?.password
        ? [url.password, decodeURIComponent(url.password), basicCredential(url)]
        : [];
      return [...inVariables(text), ...password, ...inFields(url?.searchParams ?? [])];
    };
    return [
      ...(settings.mask ?? []).map((text) => loosely(text)),
      ...Object.values(models).flatMap(({ spec }) => [
        // Local servers take their own name, or any word, in place of a key.
        ...[loosely(spec.api_key)].filter((key) => key !== spec.provider && key !== "ollama"),
        ...inAddress(spec.api_base),
        ...standardVariables(spec.provider).flatMap((name) => inVariables(`\${${name}}`)),
      ]),
      ...Object.values(connections).flatMap(({ spec }) => [
        ...inAddress(spec.url),
        ...inFields(Object.entries({ ...spec.headers, ...spec.query })),
      ]),
    ];
  }
}

function blaming<Result>(origin: Origin | undefined, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof Failure ? error.at(origin) : error;
  }
}
