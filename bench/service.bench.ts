import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { type IncomingMessage, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { execa } from "execa";
import { removeFolder, repository, temporaryFolder } from "../scripts/support/folders.ts";
import { workflowOf } from "./runner/workflows.ts";
import { type Benchmark, type Comparison, interleaved, medians, timed } from "./support/comparison.ts";

const STEPS = 3;
const CLIENTS = 16;
const ROUNDS = 3;
const WARM_UP = 500;
const REQUESTS = 1500;
const TOKEN = randomUUID();
const CLI = join(repository, "dist/cli.js");
const SIDES = {
  ours: [CLI, "serve", "--port", "0"],
  peer: [join(repository, "bench/service/langgraph.js"), String(STEPS)],
};
const headers = { authorization: `Bearer ${TOKEN}` };

/** Starts a server in a fresh process, on a project in which the workflow is deployed. */
async function withServer<Result>(args: string[], work: (url: string) => Promise<Result>): Promise<Result> {
  const cwd = await temporaryFolder();
  const node = execa({ cwd, env: { AGENTGRAPH_TOKEN: TOKEN, LANGSMITH_TRACING: "false" } });
  await writeFile(join(cwd, "bench.agent.yaml"), workflowOf("chain", STEPS));
  await node(process.execPath, [CLI, "publish", "bench.agent.yaml"]);
  await node(process.execPath, [CLI, "deploy", "bench@1"]);
  const server = node(process.execPath, args, { reject: false });
  try {
    const ended = server.then(({ stderr }) => assert.fail(stderr));
    const [line] = (await Promise.race([once(server.stdout, "data"), ended])) as [Buffer];
    return await work(/http:\S+/.exec(String(line))?.[0] ?? "");
  } finally {
    server.kill();
    await server;
    await removeFolder(cwd);
  }
}

/** With node:http, since `fetch` would cost the client more than a run costs the server. */
async function load(url: string, count: number): Promise<void> {
  let sent = 0;
  const client = async (): Promise<void> => {
    while (sent < count) {
      const input = sent++;
      const asking = request(`${url}/v1/workflows/bench/runs`, { method: "POST", headers }).end(
        JSON.stringify({ input }),
      );
      const [response] = (await once(asking, "response")) as [IncomingMessage];
      assert.equal((JSON.parse(await text(response)) as { output: number }).output, input + STEPS);
    }
  };
  await Promise.all(Array.from({ length: CLIENTS }, client));
}

async function throughput(): Promise<Comparison> {
  const samples = await interleaved(ROUNDS, SIDES, (args) =>
    withServer(args, async (url) => {
      await load(url, WARM_UP);
      return ((await timed(() => load(url, REQUESTS)))[0] * 1000) / REQUESTS;
    }),
  );
  const work = `1,000 requests of ${STEPS} steps, ${CLIENTS} at a time`;
  return { work, peerName: "LangGraph.js", unit: "ms", goal: 2, ...medians(samples) };
}

function memory(): Promise<Comparison> {
  return withServer(SIDES.ours, async (url) => {
    const megabytesAfter = async (count: number): Promise<number> => {
      await load(url, count);
      const metrics = await (await fetch(`${url}/metrics`, { headers })).text();
      return Number(/^agentgraph_resident_memory_bytes (\d+)/m.exec(metrics)?.[1]) / 1e6;
    };
    const peer = await megabytesAfter(20_000);
    return {
      work: "Memory after 100,000 runs",
      peerName: "Ours, after 20,000",
      unit: "MB",
      peer,
      ours: await megabytesAfter(80_000),
    };
  });
}

export const benchmark: Benchmark = async () => [await throughput(), await memory()];
