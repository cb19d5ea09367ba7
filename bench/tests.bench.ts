import assert from "node:assert/strict";
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { removeFolder, temporaryFolder } from "../scripts/support/folders.ts";
import { type Benchmark, type Comparison, interleaved, medians, timed } from "./support/comparison.ts";
import { isOffline } from "./support/peers.ts";
import { type InstantModel, startInstantModel } from "./tests/instant-model.ts";
import { passes, SIDES, type Side } from "./tests/sides.ts";

const ROUNDS = 3;
const peerName = "promptfoo";

interface Sample {
  seconds: number;
  megabytes: number;
}

async function measure(side: Side, size: number, model: InstantModel, folder: string): Promise<Sample> {
  await writeFile(join(folder, side.file), side.suite(size, model.url));
  const peaks = join(folder, "peaks");
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    NODE_OPTIONS: `--import=${import.meta.resolve("./tests/peak-memory.js")}`,
    PEAK_MEMORY_FILE: peaks,
    PROMPTFOO_DISABLE_TELEMETRY: "1",
    PROMPTFOO_DISABLE_UPDATE: "1",
    PROMPTFOO_DISABLE_REMOTE_GENERATION: "1",
  };
  model.requests = 0;
  const [milliseconds, { stdout, stderr }] = await timed(() =>
    execa(process.execPath, side.args, { cwd: folder, env, extendEnv: false, reject: false }),
  );
  assert.equal(model.requests, size, `${side.file}: ${stderr}${stdout.slice(0, 2000)}`);
  assert.deepEqual(
    await side.verdicts(folder, stdout),
    Array.from({ length: size }, (_, index) => passes(index)),
  );
  const kilobytes = Math.max(...(await readFile(peaks, "utf8")).split("\n").map(Number));
  await Promise.all([side.file, "peaks", "out.json"].map((name) => rm(join(folder, name), { force: true })));
  return { seconds: milliseconds / 1000, megabytes: kilobytes / 1024 };
}

function rowsOf(
  work: string,
  name: string,
  samples: { ours: Sample[]; peer: Sample[] },
  goal: number,
): Comparison[] {
  return [
    { work, peerName: name, unit: "s", goal, ...medians(samples, ({ seconds }) => seconds) },
    {
      work: "Peak memory",
      peerName: name,
      unit: "MB",
      goal: 1,
      ...medians(samples, ({ megabytes }) => megabytes),
    },
  ];
}

export const benchmark: Benchmark = async () => {
  if (!isOffline) {
    console.error("Tests are left out: promptfoo calls its makers unless the network is cut off.");
    return [];
  }
  const [model, folder] = await Promise.all([startInstantModel(), temporaryFolder()]);
  const run = (side: Side, size: number): Promise<Sample> => measure(side, size, model, folder);
  try {
    // Each side sets up its caches or its database once.
    for (const side of Object.values(SIDES)) await run(side, 10);
    const rows: Comparison[] = [];
    for (const size of [200, 2000]) {
      const samples = await interleaved(ROUNDS, SIDES, (side) => run(side, size));
      rows.push(...rowsOf(`${size.toLocaleString("en-US")} cases`, peerName, samples, 4));
    }
    const growth = await interleaved(1, { ours: 20_000, peer: 2000 }, (size) => run(SIDES.ours, size));
    const tenfold = growth.peer.map(({ seconds, megabytes }) => ({
      seconds: seconds * 10,
      megabytes: megabytes * 10,
    }));
    return [...rows, ...rowsOf("20,000 cases", "ten times our 2,000", { ...growth, peer: tenfold }, 1)];
  } finally {
    model.close();
    await removeFolder(folder);
  }
};
