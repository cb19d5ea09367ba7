import type { CaseResult, RecordingMode } from "../../protocol/results.ts";
import { openRecording } from "../recording/case-recording.ts";
import type { CaseOptions, Suite } from "./suite.ts";

/** Runs a case while it is recorded or replayed. */
export async function runRecorded(
  suite: Suite,
  index: number,
  mode: RecordingMode,
  options: CaseOptions,
): Promise<CaseResult | undefined> {
  const { document, resources } = suite;
  const id = suite.cases[index]?.id ?? "";
  const opened = await openRecording(mode, { document, id, resources }, options.allowSideEffects);
  const { recording, allowSideEffects } = opened;
  const result = await suite.runCase(index, { ...options, recording, allowSideEffects });
  if (!result) return undefined;
  if (mode === "replay") result.replayed = true;
  const fault = await opened.finish(result.status === "passed");
  if (!fault) return result;
  const failure = { assertion: "recording", ...fault, ...suite.placeOf(["recording"], index) };
  return { ...result, status: "failed", failures: [failure] };
}
