// `npm run bench`: runs each `bench/*.bench.ts`, or only those that are named.
import { readdir } from "node:fs/promises";
import { availableParallelism, cpus } from "node:os";
import { Argument, program } from "commander";
import { runScript } from "../scripts/support/script.ts";
import { build } from "../scripts/support/tasks.ts";
import { type Benchmark, tableOf } from "./support/comparison.ts";
import { installPeers, isOffline, restartOffline } from "./support/peers.ts";

const files = await readdir(import.meta.dirname);
const names = files.flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);
program
  .name("npm run bench --")
  .addArgument(new Argument("[names...]", "run these alone").choices(names))
  .parse();

await runScript(async () => {
  if (!isOffline) {
    await Promise.all([installPeers(), build()]);
    if (await restartOffline()) return;
  }
  const network = isOffline ? "loopback only" : "network not cut off";
  console.log(
    `${cpus()[0]?.model}, ${availableParallelism()} cores, Node ${process.versions.node}, ${network}`,
  );
  for (const name of program.args.length > 0 ? program.args : names) {
    const { benchmark } = (await import(`./${name}.bench.ts`)) as { benchmark: Benchmark };
    const result = await benchmark();
    console.log(`\n${typeof result === "string" ? result : tableOf(result)}`);
  }
});
