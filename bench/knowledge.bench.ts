import assert from "node:assert/strict";
import { writeCorpus } from "./knowledge/corpus.ts";
import { type Benchmark, type Comparison, interleaved, medians } from "./support/comparison.ts";
import { runSide } from "./support/sides.ts";

const peerName = "LangChain.js";

interface Queries {
  milliseconds: number;
  /** How many found the passage that they were taken from. */
  found: number;
}

interface Report {
  indexing: number;
  byVector: Queries;
  inFull: Queries;
  megabytes: number;
}

async function compare(chunks: number): Promise<Comparison[]> {
  const samples = await interleaved(3, { ours: "ours", peer: "langchain" }, (side) =>
    runSide<Report>(`bench/knowledge/${side}.js`, [String(chunks)], (folder) => writeCorpus(folder, chunks)),
  );
  const byVector = medians(samples, (report) => report.byVector.found);
  const inFull = medians(samples, (report) => report.inFull.found);
  // Word counts tie often, and each side rounds its own way.
  assert.ok(
    byVector.peer > 20 && Math.abs(byVector.ours - byVector.peer) <= 2 && inFull.ours >= inFull.peer,
    JSON.stringify({ byVector, inFull }),
  );
  const size = `${chunks.toLocaleString("en-US")} chunks`;
  return [
    {
      work: `Query by vector, ${size}`,
      peerName,
      unit: "ms",
      goal: 2,
      ...medians(samples, (report) => report.byVector.milliseconds),
    },
    {
      work: `Whole hybrid run, ${size}`,
      peerName,
      unit: "ms",
      goal: 2,
      ...medians(samples, (report) => report.inFull.milliseconds),
    },
    { work: `Index, ${size}`, peerName, unit: "s", ...medians(samples, ({ indexing }) => indexing / 1000) },
    { work: `Most memory, ${size}`, peerName, unit: "MB", ...medians(samples, ({ megabytes }) => megabytes) },
  ];
}

export const benchmark: Benchmark = async () => [...(await compare(10_000)), ...(await compare(100_000))];
