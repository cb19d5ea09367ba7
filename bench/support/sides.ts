import { join } from "node:path";
import { execa } from "execa";
import { removeFolder, repository, temporaryFolder } from "../../scripts/support/folders.ts";

const QUIET = { MASTRA_TELEMETRY_DISABLED: "1", LANGSMITH_TRACING: "false", NODE_NO_WARNINGS: "1" };

/** Runs a script of the repository in a fresh process and an empty folder, and gives the JSON that it prints. */
export async function runSide<Report>(
  script: string,
  args: string[],
  prepare?: (folder: string) => Promise<void>,
): Promise<Report> {
  const cwd = await temporaryFolder();
  try {
    await prepare?.(cwd);
    const { stdout } = await execa(process.execPath, [join(repository, script), ...args], {
      cwd,
      env: QUIET,
    });
    return JSON.parse(stdout) as Report;
  } finally {
    await removeFolder(cwd);
  }
}
