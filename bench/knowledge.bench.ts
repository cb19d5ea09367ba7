import assert from "node:assert/strict";
import { writeCorpus } from "./knowledge/corpus.ts";
import { type Benchmark, type Comparison, medians } from "./support/comparison.ts";
import { runSide } from "./support/sides.ts";

const VECTORS = "LangChain.js, vectors";
const HYBRID = "LangChain.js, hybrid";

interface Queries {
  milliseconds: number;
  /** How many found the passage that they were taken from. */
  found: number;
}

interface Report {
  indexing: number;
  byVector?: Queries;
  inFull?: Queries;
  megabytes: number;
}

const ROUNDS = 3;

async function compare(chunks: number): Promise<Comparison[]> {
  const run = (script: string, ...args: string[]): Promise<Report> =>
    runSide(`bench/knowledge/${script}.js`, [String(chunks), ...args], (folder) =>
      writeCorpus(folder, chunks),
    );
  const ours: Report[] = [];
  const vectors: Report[] = [];
  const hybrid: Report[] = [];
  // They take turns, so that a change in the machine's load falls on all.
  for (let round = 0; round < ROUNDS; round++) {
    ours.push(await run("ours"));
    vectors.push(await run("langchain"));
    hybrid.push(await run("langchain", "hybrid"));
  }
  const byVector = (report: Report): Queries => report.byVector as Queries;
  const whole = (report: Report): Queries => report.inFull ?? byVector(report);

  const found = {
    byVector: medians({ ours, peer: vectors }, (report) => byVector(report).found),
    whole: medians({ ours, peer: hybrid }, (report) => whole(report).found),
  };
  // Word counts tie often, and each side rounds its own way.
  assert.ok(
    Object.values(found).every((sides) => sides.peer > 20 && sides.ours >= sides.peer - 2) &&
      found.whole.ours >= found.byVector.peer,
    JSON.stringify(found),
  );

  const size = `${chunks.toLocaleString("en-US")} chunks`;
  const row = (
    work: string,
    peer: Report[],
    unit: string,
    figureOf: (report: Report) => number,
  ): Comparison => ({
    work: `${work}, ${size}`,
    peerName: peer === hybrid ? HYBRID : VECTORS,
    unit,
    ...medians({ ours, peer }, figureOf),
  });
  const peers = [hybrid, vectors];
  return [
    { ...row("Query by vector", vectors, "ms", (report) => byVector(report).milliseconds), goal: 2 },
    ...peers.map((peer) => ({
      ...row("Whole hybrid run", peer, "ms", (report) => whole(report).milliseconds),
      goal: 2,
    })),
    ...peers.map((peer) => row("Index", peer, "s", ({ indexing }) => indexing / 1000)),
    ...peers.map((peer) => row("Most memory", peer, "MB", ({ megabytes }) => megabytes)),
  ];
}

export const benchmark: Benchmark = async () => [...(await compare(10_000)), ...(await compare(100_000))];
