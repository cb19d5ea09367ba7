import assert from "node:assert/strict";
import { once } from "node:events";
import { createInterface } from "node:readline";
import * as fs from "node:fs/promises";
import { SignJWT } from "jose";
import { loadProject } from "../../language/project/load.ts";
import { deploy } from "../../runner/versions/deploy.ts";
import { publish } from "../../runner/versions/publish.ts";
import { SCOPES } from "../../service/authentication.ts";
import { startService } from "../../service/service.ts";
import { kept, project } from "./project.ts";
import { startWorker } from "../../service/worker.ts";
import { newDatabase } from "./postgresql.ts";
import { openPostgresql } from "../../runner/store/postgresql.ts";
import { openSqlite } from "../../runner/store/sqlite.ts";
import { Store } from "../../runner/store/store.ts";

export const TOKEN = "static-token-of-the-test";
export const SECRET = "a-secret-of-at-least-thirty-two-bytes";

export function jwt(sub, { teams = [], scopes = ["agent:run"], exp = "1h", secret = SECRET } = {}) {
  const token = new SignJWT({ sub, teams, scope: scopes.join(" ") }).setProtectedHeader({ alg: "HS256" });
  return (exp ? token.setExpirationTime(exp) : token).sign(Buffer.from(secret));
}

export const everyScope = (sub, ...teams) => jwt(sub, { teams, scopes: SCOPES });

/** Publishes and deploys the named workflows, or all. */
export async function release({ root, host }, options = {}, ...names) {
  const loaded = await loadProject(fs, root, host.environment);
  for (const workflow of loaded.documentsOf("Workflow"))
    if (names.length === 0 || names.includes(workflow.name))
      await deploy(root, await publish(workflow, loaded, host), options);
}

/** `call("POST /path", token, body)` gives `{status, headers, text, json}`. */
export function clientOf(url) {
  const open = (route, token, body, { headers, signal } = {}) => {
    const [method, path] = route.split(" ");
    return fetch(url + path, {
      method,
      signal,
      headers: {
        ...(token && { authorization: `Bearer ${token}` }),
        "content-type": "application/json",
        ...headers,
      },
      ...(body !== undefined && { body: typeof body === "string" ? body : JSON.stringify(body) }),
    });
  };
  const call = async (...request) => {
    const response = await open(...request);
    const text = await response.text();
    const isJson = response.headers.get("content-type")?.includes("json");
    return {
      status: response.status,
      headers: response.headers,
      text,
      json: isJson ? JSON.parse(text) : undefined,
    };
  };
  const run = async (body = {}, token = TOKEN, name = "main") =>
    (await call(`POST /v1/workflows/${name}/runs`, token, body)).json;
  return {
    url,
    open,
    call,
    run,
    get: async (path, token = TOKEN) => (await call(`GET ${path}`, token)).json,
  };
}

/** Set within the second half of `onEachStore`. */
let hasWorkers = false;

/** Runs the tests on SQLite, and again on PostgreSQL with a worker beside each service. */
export function onEachStore(title, tests) {
  describe(`${title}, on SQLite`, tests);
  describe(`${title}, on workers`, () => {
    before(() => (hasWorkers = true));
    after(() => (hasWorkers = false));
    tests();
  });
}

/** The settings that every process of a test's service has. */
export async function environmentOf(folder) {
  if (hasWorkers) folder.database ??= newDatabase();
  const url = await folder.database;
  return {
    AGENTGRAPH_TOKEN: TOKEN,
    AGENTGRAPH_JWT_SECRET: SECRET,
    ...(url && { AGENTGRAPH_DATABASE_URL: url, AGENTGRAPH_WORKER_SECRET: `worker ${SECRET}` }),
    ...folder.host.environment,
  };
}

export async function storeOf(folder) {
  const url = (await environmentOf(folder)).AGENTGRAPH_DATABASE_URL;
  return kept(Store.open(await (url ? openPostgresql(url) : openSqlite(folder.root))));
}

/** A command that goes on running, once it has printed its first line. */
export async function processOn(folder, ...args) {
  const started = folder.start(args, await environmentOf(folder));
  const failed = started.done.then(({ stderr }) => [stderr]);
  const [line] = await Promise.race([once(createInterface(started.child.stdout), "line"), failed]);
  assert.match(line, /^(?:Listening on|Waiting for runs)/);
  return { ...started, ...clientOf(/http:\S+/.exec(line)?.[0]) };
}

/** `doer` is the client of the process that does the runs. With `workers: 0`, a service on PostgreSQL has none. */
export async function serviceOn(folder, { workers = 1, ...options } = {}) {
  const lines = [];
  const workerLines = [];
  const environment = await environmentOf(folder);
  const settings = {
    root: folder.root,
    environment,
    host: "127.0.0.1",
    port: 0,
    maxBody: 100_000,
    maxRuns: 100,
    grace: 0,
    log: (line) => lines.push(line),
    ...options,
  };
  const worker =
    environment.AGENTGRAPH_DATABASE_URL && workers > 0
      ? await kept(startWorker({ ...settings, maxRuns: 100, log: (line) => workerLines.push(line) }))
      : undefined;
  const service = await kept(startService(settings));
  const close = () => Promise.all([service.close(), worker?.close()]);
  return {
    ...clientOf(service.url),
    doer: { ...clientOf((worker ?? service).url), lines: worker ? workerLines : lines },
    close,
    lines,
    folder,
  };
}

/** A service with every workflow of these files deployed. */
export async function serving(files, options = {}, environment = {}) {
  const folder = project(files, environment);
  await release(folder);
  return serviceOn(folder, options);
}

export function eventsIn(text) {
  return Array.from(text.matchAll(/^event: (.*)\ndata: (.*)$/gm), ([, event, data]) => ({
    event,
    ...JSON.parse(data),
  }));
}
