import assert from "node:assert/strict";
import { join } from "node:path";
import { repository } from "../scripts/support/folders.ts";
import { workflowOf } from "./runner/workflows.ts";
import { ask, fromClients, SERVE, withServer } from "./service/processes.ts";
import { type Benchmark, type Comparison, interleaved, medians, timed } from "./support/comparison.ts";

const STEPS = 3;
const CLIENTS = 16;
const ROUNDS = 3;
const WARM_UP = 500;
const REQUESTS = 1500;
const SIDES = { ours: SERVE, peer: [join(repository, "bench/service/langgraph.js"), String(STEPS)] };
const WORKFLOWS = { bench: workflowOf("chain", STEPS) };

function load(url: string, count: number): Promise<void> {
  return fromClients(CLIENTS, count, async (input) => {
    const answer = await ask(url, "POST /v1/workflows/bench/runs", { input });
    assert.equal((JSON.parse(answer) as { output: number }).output, input + STEPS);
  });
}

async function throughput(): Promise<Comparison> {
  const samples = await interleaved(ROUNDS, SIDES, (args) =>
    withServer([args], WORKFLOWS, {}, async (url) => {
      await load(url, WARM_UP);
      return ((await timed(() => load(url, REQUESTS)))[0] * 1000) / REQUESTS;
    }),
  );
  const work = `1,000 requests of ${STEPS} steps, ${CLIENTS} at a time`;
  return { work, peerName: "LangGraph.js", unit: "ms", goal: 2, ...medians(samples) };
}

function memory(): Promise<Comparison> {
  return withServer([SERVE], WORKFLOWS, {}, async (url) => {
    const megabytesAfter = async (count: number): Promise<number> => {
      await load(url, count);
      const metrics = await ask(url, "GET /metrics");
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
