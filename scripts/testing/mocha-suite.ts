import { join } from "node:path";
import { execa } from "execa";
import { removeFolder, repository, temporaryFolder } from "../support/folders.ts";
import { readTally, type Tally } from "./tally.ts";

async function runMocha(style: "dot" | "spec", args: string[], env: NodeJS.ProcessEnv): Promise<Tally> {
  const scratch = await temporaryFolder();
  const tallyFile = join(scratch, "tally.json");
  const reporter = [
    `--reporter=${join(import.meta.dirname, "reporter.ts")}`,
    `--reporter-option=style=${style}`,
  ];
  try {
    const { failed, all } = await execa("mocha", [...reporter, ...args], {
      cwd: repository,
      preferLocal: true,
      env: { ...env, AGENTGRAPH_TALLY: tallyFile },
      // The unit tests run beside the editor's, so what they print is held back until they end.
      ...(style === "dot" ? { stdin: "ignore", all: true } : { stdio: "inherit" }),
      reject: false,
    });
    if (all) console.log(`▸ Unit tests, ended\n${all}`);
    return readTally(tallyFile, !failed);
  } finally {
    await removeFolder(scratch);
  }
}

/** The files that `.mocharc.json` lists. */
export function runUnitSuite(): Promise<Tally> {
  return runMocha("dot", [], {});
}

/** For tests that wait on an editor or a model. `.mocharc.json` is left out, or its files would be added. */
export function runSlowSuite(tests: string, grep?: string, env: NodeJS.ProcessEnv = {}): Promise<Tally> {
  const args = [tests, "--no-config", "--forbid-only", "--exit", "--timeout=180s", "--slow=30s"];
  args.push("--node-option=disable-warning=ExperimentalWarning", ...(grep ? [`--grep=${grep}`] : []));
  return runMocha("spec", args, env);
}
