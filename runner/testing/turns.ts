import type { Mock } from "../../language/documents/tests.ts";
import type { Json } from "../../language/json.ts";
import type { Snapshot } from "../../language/project/snapshot.ts";
import type { Turn } from "../../protocol/events.ts";
import type { RunState } from "../../protocol/run-state.ts";
import type { Attachment } from "../attachments/attachment.ts";
import { openScratchData } from "../data/call.ts";
import { recordStart } from "../engine/begin.ts";
import { Execution } from "../engine/execution.ts";
import { Journal } from "../engine/journal.ts";
import { turnsOf } from "../engine/memory.ts";
import type { Resources } from "../secrets/resources.ts";
import type { CaseOptions } from "./suite.ts";

export interface Subject {
  snapshot: Snapshot;
  resources: Resources;
}

interface Script {
  inputs: (Json | undefined)[];
  attachments?: Attachment[];
  mocks?: (step: string) => Mock[];
}

/** Runs a conversation that is stored nowhere, up to the first turn that does not complete. */
export async function runTurns(
  { snapshot, resources }: Subject,
  { inputs, attachments = [], mocks }: Script,
  { allowSideEffects, signal, listener, recording, onRun, debug }: CaseOptions,
): Promise<RunState[]> {
  const states: RunState[] = [];
  const memory = new Map<string, Turn[]>();
  /** A list of mocks goes on from where the turn before left it. */
  const mocksUsed = new Map<string, number>();
  const scratch = inputs.length > 1 ? await openScratchData() : undefined;
  let session: string | undefined;
  try {
    for (const input of inputs) {
      const runId = crypto.randomUUID().slice(-12);
      session ??= runId;
      const journal = new Journal({ past: [], masker: resources.masker, listener });
      recordStart(journal, snapshot, {
        input,
        attachments,
        allowSideEffects,
        session,
        user: "test",
        memory: Object.fromEntries(memory),
      });
      const usedBefore = new Map(mocksUsed);
      const execution = new Execution({
        runId,
        attachments,
        snapshot,
        resources: recording?.resourcesFor(resources) ?? resources,
        recording,
        journal,
        debug,
        data: scratch?.data,
        mockFor(step, visit) {
          const list = mocks?.(step) ?? [];
          const number = (usedBefore.get(step) ?? 0) + visit;
          if (list.length > 1) mocksUsed.set(step, Math.max(number, mocksUsed.get(step) ?? 0));
          return list[number - 1] ?? list.at(-1);
        },
      });
      const cancel = (): void => execution.cancel();
      if (signal?.aborted) cancel();
      signal?.addEventListener("abort", cancel);
      await execution.run().finally(() => signal?.removeEventListener("abort", cancel));
      onRun?.(journal.state);
      if (states.push(journal.state) === inputs.length || journal.state.status !== "completed") break;
      for (const [key, turn] of turnsOf(journal.state, journal.remembered))
        memory.set(key, [...(memory.get(key) ?? []), resources.masker.value(turn, "credentials") as Turn]);
    }
  } finally {
    await scratch?.close();
  }
  return states;
}
