import { join } from "node:path";
import { execa } from "execa";
import { repository } from "../../scripts/support/folders.ts";
import { LanguageClient, uriOf } from "../../scripts/support/language-client.ts";
import { peerFile } from "../support/peers.ts";

export interface Server {
  args: string[];
  /** What it must say about the benchmark's workflow, in order. */
  messages: RegExp[];
}

export const SERVERS: { ours: Server; peer: Server } = {
  ours: {
    args: [join(repository, "dist/cli.js"), "lsp", "--stdio"],
    messages: [/"steps.facts_\d+" is not set/, /at least 1/],
  },
  peer: {
    args: [peerFile("yaml-language-server/bin/yaml-language-server"), "--stdio"],
    messages: [/minimum of 1/],
  },
};

/** The peer sends telemetry only to its editor, and this one drops it. */
const PEER_SETTINGS = {
  validate: true,
  completion: true,
  schemas: { [uriOf(join(repository, "schemas/agent.schema.json"))]: "*.agent.yaml" },
  schemaStore: { enable: false },
  kubernetesCRDStore: { enable: false },
};

export async function start({ args }: Server, folder: string): Promise<LanguageClient> {
  const client = new LanguageClient(args);
  client.connection.onRequest("workspace/configuration", ({ items }: { items: { section: string }[] }) =>
    items.map(({ section }) => (section === "yaml" ? PEER_SETTINGS : {})),
  );
  await client.initialize([folder], {
    workspace: { configuration: true },
    textDocument: { completion: { completionItem: { snippetSupport: true } } },
  });
  return client;
}

export async function residentMegabytes({ process }: LanguageClient): Promise<number> {
  const { stdout } = await execa`ps -o rss= -p ${String(process.pid)}`;
  return Number(stdout) / 1024;
}
