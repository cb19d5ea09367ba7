import { compileWorkflow, stepsOf } from "../../language/graph/workflow.ts";
import { own, toText, valueAt } from "../../language/json.ts";
import { type Snapshot, stepsIn } from "../../language/project/snapshot.ts";
import { type AgentSettings, DEFAULT_MEMORY_TURNS } from "../../language/steps/agent-fields.ts";
import type { Remembered, Turn } from "../../protocol/events.ts";
import type { RunState } from "../../protocol/run-state.ts";

const HISTORY_TURNS = 1000;

function hasScriptOnHistory({ spec, files }: Snapshot): boolean {
  return stepsOf(compileWorkflow(spec))
    .flatMap(({ step }) => step.uses.filter(({ path }) => path.at(-2) === "script"))
    .some(({ role, text }) => /\bhistory\b/.test(role === "file" ? (own(files, text) ?? "") : text));
}

/** How many turns of each conversation the run can use, by memory key. */
export function turnsWanted(snapshot: Snapshot): Map<string, number> {
  const wanted = new Map<string, number>();
  const want = (key: string, turns: number): unknown =>
    wanted.set(key, Math.max(wanted.get(key) ?? 0, turns));
  for (const node of stepsIn(snapshot)) {
    const memory = valueAt(node.step.value, ["agent", "memory"]) as AgentSettings["memory"];
    if (memory) want(memory.key ?? "", memory.turns ?? DEFAULT_MEMORY_TURNS);
    if (node.step.reads.some(({ segments }) => segments[0].key === "history")) want("", HISTORY_TURNS);
  }
  if ([snapshot, ...snapshot.callees].some(hasScriptOnHistory)) want("", HISTORY_TURNS);
  return wanted;
}

/** The turn that a completed run adds to the session's history, and to each conversation whose agent ran. */
export function turnsOf({ started, output }: RunState, remembered: readonly Remembered[]): Map<string, Turn> {
  const input = remembered.findLast((one) => one.input !== undefined)?.input ?? toText(started?.input);
  const turns = new Map<string, Turn>([["", { input, output: toText(output) }]]);
  for (const { key, exchanges = [] } of remembered) {
    if (key !== undefined)
      turns.set(key, {
        input,
        output: toText(output),
        exchanges: [...(turns.get(key)?.exchanges ?? []), ...exchanges],
      });
  }
  return turns;
}
