import { existsSync, readFileSync, writeFileSync } from "node:fs";
import type { Runner } from "mocha";

export interface Tally {
  passed: number;
  failed: number;
}

/** Has mocha leave its counts in the file named by `AGENTGRAPH_TALLY` when, and only when, it finishes. */
export function recordTally(runner: Runner): void {
  const file = process.env.AGENTGRAPH_TALLY;
  if (!file) return;
  runner.once("end", () => {
    const tally: Tally = { passed: runner.stats?.passes ?? 0, failed: runner.stats?.failures ?? 0 };
    writeFileSync(file, JSON.stringify(tally));
  });
}

/** An exit code alone proves nothing: an extension host that dies in mid-suite also gives 0. */
export function readTally(file: string, exitedCleanly: boolean): Tally {
  if (!existsSync(file)) return failure(0, "The suite ended before its last test.");
  const tally = JSON.parse(readFileSync(file, "utf8")) as Tally;
  if (tally.failed > 0) return tally;
  if (tally.passed === 0) return failure(0, "The suite ran no tests.");
  return exitedCleanly ? tally : failure(tally.passed, "The suite's process failed after its tests passed.");
}

function failure(passed: number, reason: string): Tally {
  console.error(reason);
  return { passed, failed: 1 };
}
