import { once } from "node:events";
import * as fs from "node:fs/promises";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { isWebAddress } from "../language/checks/resources.ts";
import { OPERATOR } from "../language/documents/access.ts";
import { UserError } from "../language/problems.ts";
import { loadDotEnv } from "../language/project/load.ts";
import { type Environment, Project } from "../language/project/project.ts";
import type { Host } from "../runner/host.ts";
import { Masker } from "../runner/secrets/mask.ts";
import { appOf } from "./app.ts";
import { authenticator } from "./authentication.ts";
import { Catalog } from "./catalog.ts";
import { Dispatcher } from "./dispatcher.ts";
import type { Limits } from "./limits.ts";
import { collectMetrics } from "./metrics.ts";
import { RecentLog } from "./operations/recent-log.ts";
import { followRollouts } from "./operations/rollouts.ts";
import type { Log } from "./refusal.ts";
import { Schedules } from "./schedules.ts";
import type { Telemetry } from "./telemetry.ts";

/** How soon a deployment, a revoked grant, a slot or a stranded run is noticed. */
const TICK_MILLISECONDS = 500;
/** How long the last answers have to leave, once the runs have stopped. */
const FAREWELL_MILLISECONDS = 2000;

export interface ServiceOptions extends Limits {
  root: string;
  environment: Environment;
  host: string;
  port: number;
  /** The seconds that `close` gives runs to finish. */
  grace: number;
  log: Log;
  /** What the editor lends to a service that it starts. */
  lent?: Pick<Host, "readSecrets" | "askEditor">;
}

export interface Service {
  url: string;
  close(): Promise<void>;
}

async function listen(server: Server, { host, port }: ServiceOptions): Promise<string> {
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw new UserError(
      `Cannot listen on port ${port} of ${host}: ${(error as Error).message.replace(/\.$/, "")}. Choose another --port or --host.`,
    );
  }
  return `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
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

/** Each round waits for the one before. A fault that lasts is logged once. */
async function repeat(chore: () => Promise<void>, signal: AbortSignal, log: Log): Promise<void> {
  let fault: string | undefined;
  while (!signal.aborted) {
    const before = fault;
    fault = await chore().then(
      () => undefined,
      (error: Error) => error.message,
    );
    if (fault !== undefined && fault !== before) log(fault);
    await sleep(TICK_MILLISECONDS, undefined, { signal }).catch(() => undefined);
  }
}

export async function startService(options: ServiceOptions): Promise<Service> {
  const { root, environment } = options;
  const project = new Project(root, environment);
  await loadDotEnv(fs, project);
  const authenticate = authenticator(project);
  const masker = new Masker(
    ["AGENTGRAPH_TOKEN", "AGENTGRAPH_JWT_SECRET"].flatMap((name) => project.variable(name) ?? []),
  );
  const recentLog = new RecentLog();
  const log: Log = (line) => options.log(recentLog.keep(masker.text(line)));
  const catalog = new Catalog(project, log);
  await catalog.refresh();
  const telemetry = await telemetryOf(project);
  const host: Host = {
    ...options.lent,
    environment,
    user: OPERATOR,
    dotEnv: () => ({ dotEnv: project.dotEnv, dotEnvFault: project.dotEnvFault }),
    currentAccess: (subject) => catalog.rules.for(subject),
  };
  const dispatcher = await Dispatcher.open(root, host, options, log);
  if (telemetry) dispatcher.observers.push(telemetry.observer);
  const app = appOf(
    { catalog, dispatcher, log, recentLog, metrics: collectMetrics(dispatcher, catalog) },
    authenticate,
    options,
  );
  const answer = getRequestListener(app.fetch);
  const server = createServer((request, response) => void answer(request, response));
  const url = await listen(server, options).catch(async (error: unknown) => {
    await dispatcher.runs.close();
    throw error;
  });

  const schedules = new Schedules(catalog, dispatcher, log);
  const stopping = new AbortController();
  const rollouts = followRollouts(catalog, dispatcher.runs.store.rollouts);
  const chores = [() => catalog.refresh(), rollouts, () => dispatcher.sweep(), () => schedules.tick()].map(
    (chore) => repeat(chore, stopping.signal, log),
  );
  const close = async (): Promise<void> => {
    // It goes on listening meanwhile, so that callers can still read and cancel their runs.
    await dispatcher.drain(options.grace);
    stopping.abort();
    await Promise.all(chores);
    const cutOff = setTimeout(() => server.closeAllConnections(), FAREWELL_MILLISECONDS);
    const idle = setInterval(() => server.closeIdleConnections(), 50);
    await once(server.close(), "close");
    clearTimeout(cutOff);
    clearInterval(idle);
    await dispatcher.runs.close();
    await telemetry
      ?.close()
      .catch((error: Error) => log(`The last traces could not be sent: ${error.message}`));
  };
  let closing: Promise<void> | undefined;
  return { url, close: () => (closing ??= close()) };
}
