import type { CaseResult } from "../../protocol/results.ts";
import { addUsage, noUsage } from "../../protocol/run-state.ts";

/** Runs a case several times, each from a fresh start. It passes only if every run does. Gives nothing if it is cancelled. */
export async function repeated<Run extends { result: CaseResult }>(
  times: number,
  run: () => Promise<Run | undefined>,
): Promise<Run | undefined> {
  if (times === 1) return run();
  const repeats = { passed: 0, total: times, durations_ms: [] as number[], usage: noUsage() };
  let shown: Run | undefined;
  for (let time = 0; time < times; time++) {
    const latest = await run();
    if (!latest) return undefined;
    const { status, duration_ms, usage } = latest.result;
    if (status === "passed") repeats.passed++;
    repeats.durations_ms.push(duration_ms);
    addUsage(repeats.usage, usage);
    if (!shown || (status === "failed" && shown.result.status === "passed")) shown = latest;
  }
  return shown && { ...shown, result: { ...shown.result, repeats } };
}
