/** What `serve` and `worker` have in common. */
import * as fs from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { isWebAddress } from "../language/checks/resources.ts";
import { OPERATOR } from "../language/documents/access.ts";
import { UserError } from "../language/problems.ts";
import { loadDotEnv } from "../language/project/load.ts";
import { type Environment, Project } from "../language/project/project.ts";
import type { Host } from "../runner/host.ts";
import { SERVICE_SECRETS } from "../runner/secrets/credentials.ts";
import { Masker } from "../runner/secrets/mask.ts";
import { StoreUnavailable } from "../runner/store/database.ts";
import { openSqlite } from "../runner/store/sqlite.ts";
import { Store } from "../runner/store/store.ts";
import { Catalog } from "./catalog.ts";
import type { Cluster } from "./cluster/cluster.ts";
import { SEAL_VARIABLE } from "./cluster/seal.ts";
import { Dispatcher } from "./dispatcher.ts";
import type { Limits } from "./limits.ts";
import { collectMetrics } from "./metrics.ts";
import { RecentLog } from "./operations/recent-log.ts";
import type { Log } from "./refusal.ts";
import type { Parts } from "./routes/route.ts";
import type { Telemetry } from "./telemetry.ts";
import type { App } from "./app.ts";
import { type Address, type Listening, listen } from "./listen.ts";

export const DATABASE_VARIABLE = "AGENTGRAPH_DATABASE_URL";
/** How soon a deployment, a revoked grant, a slot or a stranded run is noticed. */
const TICK_MILLISECONDS = 500;

export interface ProcessOptions extends Pick<Limits, "maxRuns"> {
  root: string;
  environment: Environment;
  /** The seconds that `close` gives runs to finish. */
  grace: number;
  log: Log;
  /** What the editor lends to a service that it starts. */
  lent?: Pick<Host, "readSecrets" | "askEditor">;
}

export interface Foundation extends Parts {
  cluster: Cluster | undefined;
  /** Gives the URL. If it cannot listen, all else is closed too. */
  listen(app: App, address: Address): Promise<string>;
  /** Does a chore again and again until `close`. Each round waits for the one before. */
  repeat(chore: () => Promise<unknown>, milliseconds?: number): void;
  close(): Promise<void>;
}

export async function projectOf({ root, environment }: ProcessOptions): Promise<Project> {
  const project = new Project(root, environment);
  await loadDotEnv(fs, project);
  return project;
}

async function telemetryOf(project: Project): Promise<Telemetry | undefined> {
  const base = project.variable("OTEL_EXPORTER_OTLP_ENDPOINT");
  const url =
    project.variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") ??
    (base && `${base.replace(/\/$/, "")}/v1/traces`);
  if (url === undefined) return undefined;
  if (!isWebAddress(url))
    throw new UserError('The OTEL_EXPORTER_OTLP endpoint must start with "https://" or "http://".');
  return (await import("./telemetry.ts")).startTelemetry(
    url,
    project.variable("OTEL_SERVICE_NAME") ?? "agentgraph",
  );
}

async function clusterOf(project: Project): Promise<Cluster | undefined> {
  const url = project.variable(DATABASE_VARIABLE);
  if (url === undefined) return undefined;
  return (await import("./cluster/cluster.ts")).Cluster.open(url, project.variable(SEAL_VARIABLE));
}

/** A fault that lasts is logged once. A database that is away says so itself. */
async function repeated(
  chore: () => Promise<unknown>,
  milliseconds: number,
  signal: AbortSignal,
  log: Log,
): Promise<void> {
  let fault: string | undefined;
  while (!signal.aborted) {
    const before = fault;
    fault = await chore().then(
      () => undefined,
      (error: Error) => (error instanceof StoreUnavailable ? undefined : error.message),
    );
    if (fault !== undefined && fault !== before && !signal.aborted) log(fault);
    await sleep(milliseconds, undefined, { signal }).catch(() => undefined);
  }
}

export async function layFoundation(
  project: Project,
  options: ProcessOptions,
  role: "service" | "worker",
): Promise<Foundation> {
  const { root, environment } = options;
  const masker = new Masker(SERVICE_SECRETS.flatMap((name) => project.variable(name) ?? []));
  const recentLog = new RecentLog();
  const log: Log = (line) => options.log(recentLog.keep(masker.text(line)));
  const telemetry = await telemetryOf(project);
  // The editor's service must not join the one that a .env names, and fire its schedules.
  const cluster = options.lent ? undefined : await clusterOf(project);
  if (cluster) cluster.database.log = log;
  const store = cluster?.store ?? (await Store.open(await openSqlite(root)));
  const catalog = new Catalog(project, log, (snapshot) => cluster?.admit(snapshot));
  const host: Host = {
    ...options.lent,
    environment,
    user: OPERATOR,
    dotEnv: () => ({ dotEnv: project.dotEnv, dotEnvFault: project.dotEnvFault }),
    currentAccess: (subject) => catalog.rules.for(subject),
  };
  const workers = role === "service" ? cluster : undefined;
  const dispatcher = new Dispatcher({ root, store, host, limits: options, log, workers });
  if (telemetry) dispatcher.observers.push(telemetry.observer);

  const stopping = new AbortController();
  const chores: Promise<void>[] = [];
  const repeat: Foundation["repeat"] = (chore, milliseconds = TICK_MILLISECONDS) =>
    void chores.push(repeated(chore, milliseconds, stopping.signal, log));
  let server: Listening | undefined;
  const close = async (): Promise<void> => {
    await server?.close();
    stopping.abort();
    await Promise.all(chores);
    await cluster?.close();
    await dispatcher.runs.close();
    await telemetry
      ?.close()
      .catch((error: Error) => log(`The last traces could not be sent: ${error.message}`));
  };
  const closeAndThrow = async (error: unknown): Promise<never> => {
    await close();
    throw error;
  };
  await catalog.refresh().catch(closeAndThrow);
  repeat(() => catalog.refresh());
  return {
    catalog,
    dispatcher,
    metrics: collectMetrics(dispatcher, catalog),
    log,
    recentLog,
    cluster,
    async listen(app, address) {
      server = await listen(app.fetch, address).catch(closeAndThrow);
      return server.url;
    },
    repeat,
    close,
  };
}
