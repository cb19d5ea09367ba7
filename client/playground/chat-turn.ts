import { type ChatTurn, STREAMED_LENGTH } from "../../protocol/playground.ts";
import { repliesOf } from "../../protocol/replies.ts";
import { isLive } from "../../protocol/run-state.ts";
import { formatDuration, formatUsage } from "../../protocol/trace-text.ts";
import { questionsOf } from "../questions/open-questions.ts";
import type { TrackedRun } from "../runs/tracked-run.ts";

export function chatTurnOf(
  run: Pick<TrackedRun, "ref" | "status" | "state" | "events" | "refusals" | "pausedBefore">,
  session: string,
): ChatTurn {
  const { status, state, events } = run;
  const { started, output, visits } = state;
  const hasOutput = output !== null || status === "completed";
  const time = isLive(state.status) ? [] : [formatDuration((events.at(-1)?.at ?? 0) - (started?.at ?? 0))];
  return {
    runId: run.ref.runId,
    status,
    startedAt: started?.at ?? 0,
    input: started?.input ?? null,
    attachments: started?.attachments?.map(({ name }) => name) ?? [],
    until: started?.until,
    isGuest: started?.session !== session,
    output: hasOutput ? output : undefined,
    replies: (hasOutput ? [] : repliesOf(state)).map((visit) => ({
      key: visit.key,
      text: visit.streamed.slice(-STREAMED_LENGTH),
      isArriving: status === "running" && visit.status === "running",
      isCut: visit.streamed.length > STREAMED_LENGTH,
    })),
    activeStep:
      status === "running"
        ? [...visits.values()].findLast((visit) => visit.status === "running")?.key
        : undefined,
    pausedBefore: run.pausedBefore,
    error: status === "failed" ? state.error : undefined,
    asked: questionsOf(run),
    facts: [...time, ...formatUsage(state.usage, false)],
    mockModel: state.mockModel,
  };
}
