import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { ConnectionSpec, ConnectionType } from "../../language/documents/connection.ts";
import { UserError } from "../../language/problems.ts";
import { refuseErrorsIn } from "../../language/project/check.ts";
import type { Document } from "../../language/project/document.ts";
import { knownToolsFolder, knownToolsPath } from "../../language/project/known-tools.ts";
import type { Project } from "../../language/project/project.ts";
import { didYouMean } from "../../language/suggest.ts";
import type { Ability, ConnectionReport } from "../../protocol/connections.ts";
import { openAgent } from "../a2a/calls.ts";
import { detailOf } from "../failure.ts";
import type { Host } from "../host.ts";
import { statusLine } from "../http/failures.ts";
import { fetchFor } from "../http/sdk-fetch.ts";
import { DEFAULT_TIMEOUT_SECONDS } from "../mcp/calls.ts";
import { McpSession } from "../mcp/session.ts";
import { probeDatabase } from "../sql/probe.ts";
import { probeStorage } from "../storage/probe.ts";
import { searchWeb } from "../web-search/search.ts";
import { Resources } from "./resources.ts";

type Probe = (
  name: string,
  resources: Resources,
  signal: AbortSignal,
) => Promise<Omit<ConnectionReport, "connected">>;

function offering(who: string, abilities: Ability[], noun: string): Omit<ConnectionReport, "connected"> {
  const count = `${abilities.length} ${noun}${abilities.length === 1 ? "" : "s"}`;
  return { message: `Connected to ${who || "a server with no name"}, which has ${count}.`, abilities };
}

const PROBES: Record<ConnectionType, Probe> = {
  async http(name, resources, signal) {
    const connection = resources.connection(name);
    const url = new URL(connection.url);
    for (const parameter of Object.entries(connection.query)) url.searchParams.append(...parameter);
    // HEAD, since a GET sets off many a webhook. Few APIs serve their base address, so these are no fault.
    const { status } = await fetchFor(connection, [400, 404, 405, 501])(url, { method: "HEAD", signal });
    return {
      message: `Reached ${url.origin}, which answered HEAD with ${statusLine(status)}.`,
      abilities: [],
    };
  },
  async mcp(name, resources, signal) {
    const session = new McpSession(name, resources.mcpServer(name));
    try {
      const link = await session.link(signal);
      const tools = await link.tools(signal);
      const abilities = tools.map(({ name, description, parameters }) => ({ name, description, parameters }));
      return offering(link.title, abilities, "tool");
    } finally {
      await session.close();
    }
  },
  async search(name, resources, signal) {
    const engine = resources.searchEngine(name);
    // Only a real search shows that the key is good, and that SearXNG gives JSON.
    await searchWeb({ query: "test", count: 1 }, engine, signal);
    return { message: `Searched with ${engine.provider} at ${engine.url.origin}.`, abilities: [] };
  },
  async a2a(name, resources, signal) {
    const summary = await (await openAgent(name, resources.connection(name))).summary(signal);
    return offering(summary.name, summary.skills, "skill");
  },
  sql: async (name, resources, signal) => ({
    message: await probeDatabase(resources.database(name), signal),
    abilities: [],
  }),
  storage: async (name, resources, signal) => ({
    message: await probeStorage(resources.storage(name), signal),
    abilities: [],
  }),
};

/** The one document among these that is the connection of this name. */
export function connectionNamed(name: string, documents: readonly Document[]): Document {
  const all = documents.filter(({ kind, enabled }) => kind === "Connection" && enabled);
  const [found, other] = all.filter((document) => document.name === name);
  if (other) throw new UserError(`More than one Connection is named "${name}". Test it in its own file.`);
  if (found) return found;
  const names = all.map((document) => document.name);
  throw new UserError(didYouMean(`No enabled Connection is named "${name}".`, name, names).message);
}

async function keepTools(tools: Ability[], document: Document, project: Project): Promise<void> {
  const path = knownToolsPath(document, project);
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFile(join(knownToolsFolder(project), ".gitignore"), "*\n");
  await writeFile(path, JSON.stringify(tools));
}

/** Connects as a run would, and changes nothing on the other side. It refuses a document that has errors. */
export async function testConnection(
  document: Document,
  project: Project,
  host: Host,
  cancellation: AbortSignal,
): Promise<ConnectionReport> {
  refuseErrorsIn(document, project);
  const spec = document.validSpec as ConnectionSpec;
  const declared = {
    spec: {},
    models: {},
    callees: [],
    connections: { [document.name]: { spec } },
    settings: project.settings,
  };
  const resources = await Resources.of(declared, project, host);
  const deadline = AbortSignal.timeout(DEFAULT_TIMEOUT_SECONDS * 1000);
  const report = resources.masker.value<ConnectionReport>(
    await PROBES[spec.type](document.name, resources, AbortSignal.any([cancellation, deadline])).then(
      (found) => ({ connected: true, ...found }),
      (error: unknown) => {
        const late = `No answer came within ${DEFAULT_TIMEOUT_SECONDS} s.`;
        return {
          connected: false,
          message: deadline.aborted ? late : detailOf(error).message,
          abilities: [],
        };
      },
    ),
  );
  if (report.connected && spec.type === "mcp") await keepTools(report.abilities, document, project);
  return report;
}
