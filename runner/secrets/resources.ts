import type { Access } from "../../language/documents/access.ts";
import type { ModelSpec } from "../../language/documents/agent-model.ts";
import type { ConnectionSpec } from "../../language/documents/connection.ts";
import type { TableSpec } from "../../language/documents/model-definition.ts";
import { asList, type Json, own, valueAt } from "../../language/json.ts";
import type { Project } from "../../language/project/project.ts";
import type { KnowledgeSpec } from "../../language/documents/knowledge.ts";
import type { Declared, Origin, Resource, Snapshot } from "../../language/project/snapshot.ts";
import { expandVariables, variablesIn } from "../../language/variables.ts";
import type { Host } from "../host.ts";
import { Failure } from "../failure.ts";
import { type Endpoint, endpointOf, standardVariables } from "../models/endpoint.ts";
import { type SearchEngine, searchEngineOf } from "../web-search/engine.ts";
import { type Guarded, personalToken, type Principal, refuseUnlessGranted } from "./access.ts";
import { type Connection, connectionOf, type McpServer, mcpServerOf } from "./connections.ts";
import { CredentialFinder, SERVICE_SECRETS } from "./credentials.ts";
import { type DatabaseAddress, databaseOf, type StorageAddress, storageOf } from "./data-connections.ts";
import { Masker } from "./mask.ts";
import type { Variables } from "./variables.ts";

/** A snapshot's models and connections with `${…}` expanded. One that lacks a value fails only when it is used. */
export class Resources implements Variables {
  readonly masker: Masker;
  private readonly snapshot: Declared;
  readonly project: Project;
  private readonly host: Host & Principal;
  private readonly secrets: Record<string, string>;
  private readonly root: Resources;
  private lookUp: Variables["get"] | undefined;
  isReplay = false;
  private readonly callees = new Map<Snapshot, Resources>();
  private readonly endpoints = new Map<string, Endpoint>();

  /** A subflow has its own resources, but shares the masker and the limits of the run's own workflow. */
  private constructor(
    snapshot: Declared,
    project: Project,
    host: Host & Principal,
    secrets: Record<string, string>,
    root?: Resources,
    masker = root?.masker,
  ) {
    this.snapshot = snapshot;
    this.project = project;
    this.host = host;
    this.secrets = secrets;
    this.root = root ?? this;
    this.masker =
      masker ??
      new Masker([
        ...[snapshot, ...snapshot.callees].flatMap((one) => this.credentialsOf(one)),
        ...SERVICE_SECRETS.flatMap((name) => project.variable(name) ?? []),
        ...(host.token ? [host.token] : []),
        ...(host.formerCredentials ?? []),
      ]);
  }

  static async of(snapshot: Declared, project: Project, host: Host & Principal): Promise<Resources> {
    const names = [snapshot, ...snapshot.callees].flatMap(({ models, connections, settings }) => [
      ...variablesIn(JSON.stringify([models, connections, settings])).map(({ name }) => name),
      ...Object.values(models).flatMap(({ spec }) => standardVariables(spec.provider)),
    ]);
    const unset = [...new Set(names)].filter((name) => project.variable(name) === undefined);
    return new Resources(
      snapshot,
      project,
      host,
      (unset.length > 0 && (await host.readSecrets?.(project.root, unset))) || {},
    );
  }

  /** The same resources and masker, with every variable taken from elsewhere. */
  withVariables(lookUp: Variables["get"], { isReplay = false } = {}): Resources {
    const resources = new Resources(this.snapshot, this.project, this.host, {}, undefined, this.masker);
    resources.lookUp = lookUp;
    resources.isReplay = isReplay;
    return resources;
  }

  forCallee(snapshot: Snapshot): Resources {
    const { root, project, host, secrets } = this;
    const resources = root.callees.get(snapshot) ?? new Resources(snapshot, project, host, secrets, root);
    root.callees.set(snapshot, resources);
    resources.admit(null);
    return resources;
  }

  /** Asked before each call, so that a grant that was revoked stops a run that is under way. */
  admit(request: Json): void {
    if (!this.host.teams) return;
    for (const { name, file, spec } of new Set([this.root.snapshot, this.snapshot] as Snapshot[]))
      this.refuseUnlessGranted({ kind: "Workflow", name, file, access: spec.access as Access | undefined });
    const connection = valueAt(request, ["connection"]);
    if (typeof connection === "string") this.granted("Connection", this.snapshot.connections, connection);
    for (const base of ["knowledge", "index", "ingest"].flatMap((key) => asList(valueAt(request, [key]))))
      if (typeof base === "string" && own(this.snapshot.knowledge ?? {}, base)) this.knowledge(base);
  }

  private refuseUnlessGranted(subject: Guarded): void {
    refuseUnlessGranted(subject, this.host.currentAccess?.(subject) ?? [], this.host);
  }

  private granted<Spec extends { access?: Access }>(
    kind: Guarded["kind"],
    resources: Record<string, Resource<Spec>>,
    name: string,
  ): Resource<Spec> {
    const resource = this.resource(resources, name);
    this.refuseUnlessGranted({ kind, name, file: resource.origin?.file, access: resource.spec.access });
    return resource;
  }

  private personal<Address extends Connection | McpServer>(
    name: string,
    spec: ConnectionSpec,
    address: Address,
  ): Address {
    // A replay sends nothing, and runs as whoever has checked the project out.
    if (this.root.isReplay) return address;
    const token = personalToken(name, spec, this.host, this);
    if (token === undefined || !("headers" in address)) return address;
    const others = Object.entries(address.headers).filter(([header]) => !/^authorization$/i.test(header));
    const headers = { ...Object.fromEntries(others), authorization: `Bearer ${token}` };
    return { ...address, headers, oauth: undefined };
  }

  /** Trimmed, since a key that was pasted with its line break is refused for no visible reason. */
  get(name: string): string | undefined {
    if (this.root !== this) return this.root.get(name);
    if (this.lookUp) return this.lookUp(name);
    return (this.project.variable(name) ?? own(this.secrets, name))?.trim() || undefined;
  }

  unset(name: string): Failure {
    return new Failure("resource_denied", this.project.howToSet(name));
  }

  hide(credential: string): void {
    this.masker.add(credential);
  }

  expand(text: string): string {
    return expandVariables(text, (name, fallback) => {
      const value = this.get(name) ?? fallback;
      if (value === undefined) throw this.unset(name);
      return value;
    });
  }

  /** As written, so that it needs no variable. */
  modelSpec(name: string): ModelSpec {
    return this.resource(this.snapshot.models, name).spec;
  }

  model(name: string): Endpoint {
    const { spec, origin } = this.resource(this.snapshot.models, name);
    const needsPrice = valueAt(this.root.snapshot.spec, ["limits", "max_cost"]) !== undefined;
    const inRun = { origin, needsPrice, askEditor: this.host.askEditor };
    const endpoint =
      this.endpoints.get(name) ?? blaming(origin, () => ({ ...endpointOf(name, spec, this), ...inRun }));
    this.endpoints.set(name, endpoint);
    return endpoint;
  }

  knowledge(name: string): Resource<KnowledgeSpec> {
    return this.granted("Knowledge", this.snapshot.knowledge ?? {}, name);
  }

  get isPublished(): boolean {
    return [this, this.root].some(({ snapshot }) => (snapshot as Snapshot).version !== undefined);
  }

  connectionAsWritten(name: string | undefined): ConnectionSpec | undefined {
    return name === undefined ? undefined : own(this.snapshot.connections, name)?.spec;
  }

  get projectRoot(): string {
    return this.project.root;
  }

  connection(name: string): Connection {
    const { spec, origin } = this.granted("Connection", this.snapshot.connections, name);
    return blaming(origin, () => this.personal(name, spec, connectionOf(name, spec, this)));
  }

  searchEngine(name: string): SearchEngine {
    const { spec, origin } = this.granted("Connection", this.snapshot.connections, name);
    return blaming(origin, () => searchEngineOf(name, spec, this));
  }

  mcpServer(name: string): McpServer {
    const { spec, origin } = this.granted("Connection", this.snapshot.connections, name);
    return blaming(origin, () => this.personal(name, spec, mcpServerOf(name, spec, this, this.project.root)));
  }

  table(name: string): TableSpec {
    return this.resource(this.snapshot.tables ?? {}, name).spec;
  }

  database(name: string): DatabaseAddress {
    const { spec, origin } = this.granted("Connection", this.snapshot.connections, name);
    return blaming(origin, () => databaseOf(name, spec, this, this.project.root));
  }

  /** Without a connection's name, the project's own folder. */
  storage(name: string | undefined): StorageAddress {
    const { root } = this.project;
    if (name === undefined) return { service: "folder", root, folder: "" };
    const { spec, origin } = this.granted("Connection", this.snapshot.connections, name);
    return blaming(origin, () => storageOf(name, spec, this, root));
  }

  private resource<Spec>(resources: Record<string, Resource<Spec>>, name: string): Resource<Spec> {
    const resource = own(resources, name);
    if (!resource) throw new Failure("invalid_graph", `The run's snapshot has nothing named "${name}".`);
    return resource;
  }

  private credentialsOf({ models, connections, settings }: Declared): string[] {
    const find = new CredentialFinder(this);
    return [
      ...(settings.mask ?? []).map((text) => find.loosely(text)),
      ...Object.values(models).flatMap(({ spec }) => [
        // Local servers take their own name, or any word, in place of a key.
        ...[find.loosely(spec.api_key)].filter((key) => key !== spec.provider && key !== "ollama"),
        ...find.inAddress(spec.api_base),
        ...standardVariables(spec.provider).flatMap((name) => find.inVariables(`\${${name}}`)),
      ]),
      ...Object.values(connections).flatMap(({ spec }) => find.inConnection(spec)),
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
