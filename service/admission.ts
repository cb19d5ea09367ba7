/** From a request to a run that is ready to start. */
import { hash } from "node:crypto";
import { compileWorkflow } from "../language/graph/workflow.ts";
import type { Json } from "../language/json.ts";
import type { Snapshot } from "../language/project/snapshot.ts";
import type { Turn } from "../protocol/events.ts";
import type { RunResult } from "../protocol/results.ts";
import { completeInput, inputError } from "../runner/engine/input.ts";
import { newRunId } from "../runner/runs.ts";
import { type DeployedWorkflow, versionFor } from "../runner/versions/deployed.ts";
import type { Caller } from "./authentication.ts";
import { triggerOf } from "./catalog.ts";
import type { Dispatcher, RunInfo } from "./dispatcher.ts";
import { Refusal } from "./refusal.ts";

export interface RunRequest {
  input?: Json;
  session?: string;
  history?: Turn[];
  /** Chooses between version and canary where there is no session. */
  affinity?: string;
  /** One user's requests to one workflow with the same key are one run. */
  key?: string;
  scheduledAt?: string;
}

export interface Started {
  run: RunInfo;
  snapshot: Snapshot;
  /** An earlier request with the same key has stored the run. */
  isRepeat?: boolean;
  /** Starts the work, so that a listener can be added first. It settles when the run has gone as far as it can. */
  go(onStored?: () => void): Promise<RunResult>;
}

/** Refuses what can be refused before there is a run. */
export async function admit(
  dispatcher: Dispatcher,
  workflow: DeployedWorkflow,
  { user, teams, token }: Caller,
  request: RunRequest,
): Promise<Started> {
  const { store } = dispatcher.runs;
  const { key, session, history, scheduledAt } = request;
  // The store takes each id once, whichever process asks.
  const id =
    key === undefined ? newRunId() : hash("sha256", JSON.stringify([user, workflow.name, key])).slice(0, 24);
  const join: Started["go"] = (onStored) => {
    onStored?.();
    return dispatcher.settled(id);
  };
  const earlier = key === undefined ? undefined : await store.served.find(id);
  if (earlier) return { run: earlier, snapshot: await store.snapshot(id), isRepeat: true, go: join };

  const { snapshot, version } = versionFor(workflow, session ?? request.affinity ?? id);
  const compiled = compileWorkflow(snapshot.spec);
  const input = completeInput(compiled, request.input);
  const unfit = inputError(compiled, input);
  if (unfit) throw new Refusal("invalid_input", unfit.message.replace(/; on the command line.*/, "."));
  const run: RunInfo = {
    id,
    workflow: workflow.name,
    version,
    user,
    session: session ?? id,
    status: "running",
    startedAt: Date.now(),
  };
  dispatcher.refuseIfBusy(run);
  const allowSideEffects = triggerOf(snapshot).allow_side_effects;
  const options = { input, session, history, scheduledAt, allowSideEffects, caller: { user, teams } };
  const go: Started["go"] = async (onStored) => {
    // Another request with this key may have come first, to this process or to another.
    if (dispatcher.isActive(id) && (await dispatcher.isStoredSoon(id))) return join(onStored);
    dispatcher.refuseIfBusy(run);
    let isStored = false;
    const noteStored = (): void => {
      isStored = true;
      onStored?.();
    };
    try {
      return await dispatcher.start(run, snapshot, { ...options, onStored: noteStored }, token);
    } catch (error) {
      if (isStored || key === undefined || !(await store.served.find(id))) throw error;
      return join(onStored);
    }
  };
  return { run, snapshot, go };
}

/** Settles once the run is stored, and leaves it to go on by itself. */
export async function startUnattended(dispatcher: Dispatcher, started: Started): Promise<void> {
  if (started.isRepeat) return;
  const { promise: stored, resolve } = Promise.withResolvers<void>();
  const going = started.go(resolve);
  await Promise.race([stored, going]);
  dispatcher.unattended(started.run.id, going);
}
