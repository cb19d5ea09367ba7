import { type Json, toText } from "../../language/json.ts";
import { stepsIn } from "../../language/project/snapshot.ts";
import type { Activity, Ending, RunGlance } from "../../protocol/operations.ts";
import { isLive } from "../../protocol/run-state.ts";
import { Masker } from "../../runner/secrets/mask.ts";
import type { ServedRun } from "../../runner/store/served.ts";
import type { Store } from "../../runner/store/store.ts";
import { summaryOf } from "../views.ts";

const MOST_LISTED = 25;
const EXCERPT_LENGTH = 200;

/** The newest runs of these workflows. It reads the store, so it has those of every process. */
export async function activityOf(store: Store, workflows: string[], ending?: Ending): Promise<Activity> {
  const masker = new Masker();
  const excerpt = (value: Json): string => masker.excerpt(toText(masker.value(value)), EXCERPT_LENGTH);
  const withAgent = new Map<string, boolean>();

  async function agentOf({ id, workflow, version }: ServedRun): Promise<RunGlance["agent"]> {
    const key = `${workflow}@${version}`;
    if (!withAgent.has(key)) {
      const steps = stepsIn(await store.snapshot(id));
      withAgent.set(
        key,
        steps.some(({ step }) => step.kind === "AutonomousAgent"),
      );
    }
    if (!withAgent.get(key)) return undefined;
    const approvals = await store.requests.approvals(id);
    return approvals.some(({ question, verdict }) => question.kind === "pause" && !verdict)
      ? "paused"
      : "free";
  }

  async function glanceAt(run: ServedRun): Promise<RunGlance> {
    const [first, last] = await store.served.ends(run.id);
    const { run_id, workflow, version, user, status, started_at } = summaryOf(run);
    return {
      run_id,
      workflow,
      version,
      user,
      status,
      started_at,
      input: first?.type === "run.started" ? excerpt(first.input) : "",
      outcome: last?.type === "run.finished" ? excerpt(last.error?.message ?? last.output) : undefined,
      agent: isLive(run.status) ? await agentOf(run) : undefined,
    };
  }

  const live = await store.served.unfinished(workflows, MOST_LISTED + 1);
  const ended = await store.served.ended(workflows, ending, MOST_LISTED);
  const activity: Activity = { live: [], more_live: live.length > MOST_LISTED, ended: [] };
  for (const run of live.slice(0, MOST_LISTED)) activity.live.push(await glanceAt(run));
  // One that ended between the two questions is in both answers.
  for (const run of ended)
    if (!live.some(({ id }) => id === run.id)) activity.ended.push(await glanceAt(run));
  return activity;
}
