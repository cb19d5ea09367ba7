import type { Expected, Mock, TestCase } from "../../language/documents/tests.ts";
import { isObject, type Json, toText } from "../../language/json.ts";
import { MASK, type RunEvent } from "../../protocol/events.ts";
import { RunState, usesTools, type VisitState } from "../../protocol/run-state.ts";

const ID_WORDS = 5;

/** Tests can name neither a subflow's steps, nor a tool that is not a step. */
function isOwn({ step, tool }: VisitState): boolean {
  return tool === undefined && !step.includes("/");
}

function standIn({ kind, error, signal = "default", result = null }: VisitState): Mock {
  if (error) return { error: error.signal ?? error.code };
  if (kind === "HumanInTheLoop" && isObject(result)) {
    const { decision: _decision, by: _by, ...answers } = result;
    return Object.values(answers).some((answer) => answer !== "") ? { signal, result: answers } : { signal };
  }
  return signal === "default" ? { result } : { result, signal };
}

/** Stands in for the people and the writes, so that the case runs unattended and changes nothing. */
function mocksOf(state: RunState, events: RunEvent[]): Record<string, Mock | Mock[]> {
  const owner = (key: string): VisitState | undefined => {
    const visit = state.visits.get(key);
    return !visit || isOwn(visit) ? visit : owner(visit.parent ?? "");
  };
  const replaced = new Set(
    events.flatMap((event) => (event.type === "call.started" && event.write ? owner(event.key)?.step : [])),
  );
  const decided = new Map<string, Mock>();
  for (const { key, kind, decision } of state.approvals.values()) {
    const asker = owner(key);
    if (kind === "pause" || !asker) continue;
    if (kind === "tool" && asker.key === key) decided.set(key, { approval: decision });
    else replaced.add(asker.step);
  }
  const mocks = [...Map.groupBy(state.visits.values(), ({ step }) => step)].flatMap(([step, visits]) => {
    if (!replaced.has(step) && !visits.some(({ key }) => decided.has(key))) return [];
    const list = visits.map(
      (visit): Mock =>
        replaced.has(step) ? standIn(visit) : (decided.get(visit.key) ?? { approval: "rejected" }),
    );
    return [[step, list.length === 1 ? (list[0] as Mock) : list] as const];
  });
  return Object.fromEntries(mocks);
}

function expectedOf({ visits, status, output }: RunState, mocks: object): Expected {
  const all = [...visits.values()];
  const isHidden = ({ parent = "" }: VisitState): boolean => {
    const holder = visits.get(parent);
    return (
      holder !== undefined && ((Object.hasOwn(mocks, holder.step) && !usesTools(holder)) || isHidden(holder))
    );
  };
  // Which tools a model calls may differ from run to run, and so may its words.
  const path = all.filter(
    (visit) => isOwn(visit) && visit.status === "completed" && visit.args === undefined && !isHidden(visit),
  );
  const isFixed = !all.some(({ kind }) => kind.endsWith("Agent")) && !toText(output).includes(MASK);
  return {
    ...(status === "failed" && { status }),
    ...(path.length > 0 && { must_call: [...new Set(path.map(({ step }) => step))] }),
    ...(status === "completed" && (isFixed ? { equals: output } : path.length === 0 && { status })),
  };
}

function idFor(input: Json): string {
  const words = toText(input)
    .toLowerCase()
    .match(/[\p{L}\p{N}]{1,20}/gu) ?? ["case"];
  return words.slice(0, ID_WORDS).join("-");
}

/** A case that repeats a finished run. The events are masked, so the case is too. */
export function caseFromRun(events: RunEvent[]): TestCase {
  const state = RunState.of(events);
  const { input = null, memory = {} } = state.started ?? {};
  const [earlier = []] = Object.values(memory).sort((one, other) => other.length - one.length);
  const mocks = mocksOf(state, events);
  return {
    id: idFor(input),
    ...(earlier.length > 0
      ? { inputs: [...earlier.map((turn) => turn.input), input] }
      : input !== null && { input }),
    ...(Object.keys(mocks).length > 0 && { mocks }),
    expected: expectedOf(state, mocks),
  };
}
