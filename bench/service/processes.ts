import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { type IncomingMessage, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { execa } from "execa";
import { removeFolder, repository, temporaryFolder } from "../../scripts/support/folders.ts";

export const CLI = join(repository, "dist/cli.js");
export const SERVE = [CLI, "serve", "--port", "0"];
const TOKEN = randomUUID();

/** Starts each in a fresh process, on a project in which these workflows are deployed. The first is the server. */
export async function withServer<Result>(
  commands: string[][],
  workflows: Record<string, string>,
  variables: Record<string, string>,
  work: (url: string, folder: string) => Promise<Result>,
): Promise<Result> {
  const cwd = await temporaryFolder();
  const node = execa({ cwd, env: { AGENTGRAPH_TOKEN: TOKEN, LANGSMITH_TRACING: "false", ...variables } });
  for (const [name, yaml] of Object.entries(workflows)) {
    await writeFile(join(cwd, `${name}.agent.yaml`), yaml);
    await node(process.execPath, [CLI, "publish", `${name}.agent.yaml`]);
    await node(process.execPath, [CLI, "deploy", `${name}@1`]);
  }
  const processes = commands.map((args) => node(process.execPath, args, { reject: false }));
  try {
    const [first] = await Promise.all(
      processes.map((one) =>
        Promise.race([once(one.stdout, "data"), one.then(({ stderr }) => assert.fail(stderr))]),
      ),
    );
    return await work(/http:\S+/.exec(String(first))?.[0] ?? "", cwd);
  } finally {
    for (const one of processes) one.kill();
    await Promise.all(processes);
    await removeFolder(cwd);
  }
}

/** With node:http, since `fetch` would cost the client more than a run costs the server. */
export async function ask(url: string, route: string, body?: object): Promise<string> {
  const [method, path] = route.split(" ");
  const headers = {
    authorization: `Bearer ${TOKEN}`,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  const asking = request(`${url}${path}`, { method, headers }).end(body && JSON.stringify(body));
  const [response] = (await once(asking, "response")) as [IncomingMessage];
  return text(response);
}

/** Calls `one` with each number below `count`, from so many clients at a time. */
export async function fromClients(
  clients: number,
  count: number,
  one: (number: number) => Promise<unknown>,
): Promise<void> {
  let sent = 0;
  const client = async (): Promise<void> => {
    while (sent < count) await one(sent++);
  };
  await Promise.all(Array.from({ length: clients }, client));
}
