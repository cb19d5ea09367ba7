// `npm run -s agentgraph -- ARGS`: the command line from a clone, rebuilt when its sources have changed.
import { globSync, statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { runScript } from "./support/script.ts";

const sources = ["{cli,language,protocol,runner,server,service}/**", "esbuild.mjs", "package{,-lock}.json"];
const cli = pathToFileURL("dist/cli.js");

const builtAt = statSync(cli, { throwIfNoEntry: false })?.mtimeMs ?? 0;
if (globSync(sources).some((source) => statSync(source).mtimeMs > builtAt)) {
  const { build } = await import("./support/tasks.ts");
  await runScript(build);
}

// npm starts scripts in the package's root. Importing, not spawning, leaves signals and the exit code to the command.
process.chdir(process.env.INIT_CWD ?? ".");
await import(cli.href);
