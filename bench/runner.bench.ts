import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Shape, workflowOf } from "./runner/workflows.ts";
import {
  type Benchmark,
  type Comparison,
  interleaved,
  median,
  medians,
  timed,
} from "./support/comparison.ts";
import { runSide } from "./support/sides.ts";

const ROUNDS = 3;
const PEERS = { "LangGraph.js": "langgraph", Mastra: "mastra" };
const WORK: [Shape, size: number, goal: number][] = [
  ["chain", 100, 10],
  ["chain", 1000, 10],
  ["fan-out", 100, 2],
  ["loop", 1000, 2],
];

async function microsecondsAStep(
  side: string,
  shape: Shape,
  size: number,
  ...once: string[]
): Promise<number> {
  const { output, milliseconds } = await runSide<{ output: number; milliseconds: number }>(
    `bench/runner/${side}.js`,
    [shape, String(size), ...once],
  );
  assert.equal(output, size, `${side}: ${shape}`);
  return (milliseconds * 1000) / size;
}

async function besideTheBetterPeer([shape, size, goal]: (typeof WORK)[number]): Promise<Comparison> {
  const samples = new Map<string, number[]>();
  for (let round = 0; round < ROUNDS; round++)
    for (const side of ["ours", ...Object.values(PEERS)])
      samples.set(side, [...(samples.get(side) ?? []), await microsecondsAStep(side, shape, size)]);
  const figureOf = (side: string): number => median(samples.get(side) ?? []);
  const [better] = Object.entries(PEERS)
    .map(([peerName, side]) => ({ peerName, peer: figureOf(side) }))
    .sort((one, other) => one.peer - other.peer);
  assert.ok(better);
  const work = `A step in a ${shape} of ${size.toLocaleString("en-US")}`;
  return { work, unit: "µs", goal, ours: figureOf("ours"), ...better };
}

async function growth(): Promise<Comparison> {
  const samples = await interleaved(ROUNDS, { ours: 10_000, peer: 1000 }, (size) =>
    microsecondsAStep("ours", "chain", size),
  );
  return { work: "A step in a chain of 10,000", peerName: "Ours, of 1,000", unit: "µs", ...medians(samples) };
}

async function runCommand(): Promise<void> {
  const { output } = await runSide<{ output: number }>(
    "dist/cli.js",
    ["run", "bench.agent.yaml", "--input-json", "0", "--json"],
    (folder) => writeFile(join(folder, "bench.agent.yaml"), workflowOf("chain", 1)),
  );
  assert.equal(output, 1);
}

async function starting(): Promise<Comparison> {
  const sides = {
    ours: runCommand,
    peer: (): Promise<unknown> => microsecondsAStep("mastra", "chain", 1, "once"),
  };
  const samples = await interleaved<() => Promise<unknown>, number>(
    9,
    sides,
    async (run) => (await timed(run))[0],
  );
  return {
    work: "A whole process with one step",
    peerName: "Mastra",
    unit: "ms",
    goal: 2,
    ...medians(samples),
  };
}

export const benchmark: Benchmark = async () => {
  const rows: Comparison[] = [];
  for (const work of WORK) rows.push(await besideTheBetterPeer(work));
  return [...rows, await growth(), await starting()];
};
