import type { Json, RunError } from "../../protocol/events.ts";
import type { RunResult } from "../../protocol/results.ts";
import type { RunState } from "../../protocol/run-state.ts";
import type { Masker } from "../secrets/mask.ts";

export function resultOf(runId: string, state: RunState, masker: Masker): RunResult {
  const finished = [...state.visits.values()].flatMap(({ step, status, signal }) =>
    status === "completed" || status === "failed" ? { id: step, status, signal: signal ?? null } : [],
  );
  return {
    run_id: runId,
    status: state.status === "running" || state.status === "interrupted" ? "waiting" : state.status,
    output: masker.value(state.output, "credentials"),
    error: masker.value((state.error ?? null) as Json) as RunError | null,
    steps: [
      ...finished,
      ...Array.from(state.skipped, (id) => ({ id, status: "skipped" as const, signal: null })),
    ],
    approvals: state.pendingApprovals.map(
      ({ id, step, kind, message, form, values, expires_at, approvers }) => ({
        id,
        step,
        message: masker.text(message),
        ...(kind !== "approval" && { kind }),
        ...(form !== undefined && { form }),
        ...(values !== undefined && { values: masker.value(values, "credentials") }),
        ...(expires_at !== undefined && { expires_at }),
        ...(approvers && { approvers }),
      }),
    ),
    usage: state.usage,
    mock: state.mockModel,
  };
}
