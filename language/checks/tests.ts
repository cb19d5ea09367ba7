import {
  CRITERIA,
  type Expected,
  type Mock,
  standsIn,
  type TestCase,
  type TestsSpec,
} from "../documents/tests.ts";
import type { Node } from "../graph/graph.ts";
import { nameTypesOf } from "../graph/name-types.ts";
import { stepsById, stepsOf, type Workflow } from "../graph/workflow.ts";
import { asList } from "../json.ts";
import { type Finding, under } from "../problems.ts";
import { type PlacedRead, readsIn } from "../schema/check-uses.ts";
import type { Use } from "../schema/walk.ts";
import { chosenSignals } from "../steps/definition.ts";
import { didYouMean, freeName, quoteAll } from "../suggest.ts";
import { checkFields, type ReadFault } from "./fields.ts";
import { checkStepReferences, noSuchStep } from "./routes.ts";
import type { Path } from "../yaml/tree.ts";
import { checkToolName } from "./tools.ts";

/** What an `expected.when` can read. */
export const ASSERTION_NAMES: Record<string, string> = {
  output: "The run's output.",
  steps: "Each step's latest result, by id.",
  input: "The case's input.",
  error: "Why the run failed: `{step, code, message}`.",
};

/** Finds what could never fail, or never pass. */
function checkExpected({ judge, tool_calls: calls }: Expected = {}): Finding[] {
  const findings: Finding[] = [];
  const add = (path: Path, said: Pick<Finding, "message" | "replacement">): unknown =>
    findings.push({ code: "invalid-value", path: ["expected", ...path], ...said });
  for (const [index, criterion] of asList(judge?.criteria).entries()) {
    // One Latin word is a misspelt name, not a sentence.
    if (!/^[\w-]+$/.test(criterion) || (CRITERIA as readonly string[]).includes(criterion)) continue;
    const advice = `Use one of ${quoteAll([...CRITERIA])}, or write a sentence.`;
    add(
      ["judge", "criteria", ...(Array.isArray(judge?.criteria) ? [index] : [])],
      didYouMean(`No criterion is named "${criterion}".`, criterion, CRITERIA, advice),
    );
  }
  for (const [index, { times, min_times: least, max_times: most }] of asList(calls).entries()) {
    const path = ["tool_calls", ...(Array.isArray(calls) ? [index] : [])];
    if (times !== undefined && (least ?? most) !== undefined)
      add([...path, "times"], { message: 'Give "times", or "min_times" and "max_times", but not both.' });
    else if ((least ?? 0) > (most ?? Infinity))
      add([...path, "min_times"], { message: '"min_times" is more than "max_times".' });
    else if (least === 0 && most === undefined)
      add([...path, "min_times"], { message: 'Any number of calls meets this. Add "max_times".' });
  }
  return findings;
}

function checkCase(testCase: TestCase, isRepeated: boolean, ids: Set<string>): Finding[] {
  const findings = checkExpected(testCase.expected);
  if (testCase.input !== undefined && testCase.inputs)
    findings.push({
      code: "invalid-value",
      path: ["inputs"],
      onKey: true,
      message: 'A case has "input" or "inputs", not both.',
    });
  if (isRepeated)
    findings.push({
      code: "duplicate-name",
      path: ["id"],
      message: `A case above is also named "${testCase.id}".`,
      replacement: freeName(testCase.id, ids),
    });
  if (Object.keys(testCase.expected ?? {}).length === 0) {
    const message =
      'This case expects nothing. Add "expected", such as { contains: "…" } or { status: completed }.';
    const addition = {
      title: "Expect the run to complete",
      path: [],
      keys: ["expected", "status"],
      value: "completed",
    };
    findings.push({ code: "empty-expectation", path: ["id"], message, addition });
  }
  return findings;
}

export function checkCases({ cases = [], cases_from: source }: TestsSpec): Finding[] {
  if (cases.length === 0 && !source)
    return [
      {
        code: "missing-key",
        path: ["spec"],
        onKey: true,
        message: 'Add "cases", or "cases_from" to read them from a file.',
      },
    ];
  const ids = new Set(cases.map(({ id }) => id));
  const seen = new Set<string>();
  const listed = cases.flatMap((testCase, index) => {
    const findings = checkCase(testCase, seen.has(testCase.id), ids);
    seen.add(testCase.id);
    return findings.map((finding) => under(["spec", "cases", index], finding));
  });
  return [
    ...listed,
    ...checkExpected(source?.expected).map((finding) => under(["spec", "cases_from"], finding)),
  ];
}

/** The signals that a mock of this step can give; undefined if it can give any. */
export function mockableSignals({ step }: Node): string[] | undefined {
  const { typed, signals, routes } = step;
  if (!typed || (signals.open && !signals.open.values && (routes.has("default") || routes.size === 0)))
    return undefined;
  if (signals.open)
    return [
      ...(signals.open.values ?? chosenSignals(typed.data, typed.definition)),
      ...(routes.has("default") ? ["default"] : []),
    ];
  return signals.declared.length > 0 ? signals.declared : ["default"];
}

function checkTurns({ turns = [], result, signal, error }: Mock, node: Node): Finding[] {
  const fault = (path: Path, message: string): Finding[] => [
    { code: "invalid-value", path, onKey: true, message },
  ];
  if (node.step.kind !== "AutonomousAgent") return fault(["turns"], 'Only an AutonomousAgent takes "turns".');
  if ((result ?? signal ?? error) !== undefined)
    return fault(["turns"], 'With "turns", the last turn has the "signal" and the "result".');
  return turns.flatMap((turn, index) => {
    const path = ["turns", index];
    if (turn.call !== undefined)
      return (turn.signal ?? turn.result) === undefined
        ? checkToolName(turn.call, [...path, "call"], node)
        : fault(path, "A turn calls a tool or ends the agent, not both.");
    if (turn.args !== undefined) return fault([...path, "args"], '"args" needs a "call".');
    return turn.signal === undefined
      ? []
      : checkMock({ signal: turn.signal }, node).map((finding) => under(path, finding));
  });
}

function checkMock(mock: Mock, node: Node): Finding[] {
  if (mock.approval !== undefined && node.callers.length === 0 && node.step.kind !== "AutonomousAgent") {
    const message = '"approval" is for a tool, or its agent. A HumanInTheLoop takes "signal".';
    return [{ code: "invalid-value", path: ["approval"], onKey: true, message }];
  }
  if (mock.turns) return checkTurns(mock, node);
  if (!standsIn(mock)) return [];
  if (mock.error !== undefined) {
    if (mock.result === undefined && mock.signal === undefined) return [];
    return [
      {
        code: "invalid-value",
        path: ["error"],
        onKey: true,
        message: 'A mock that fails has no "result" or "signal".',
      },
    ];
  }
  const possible = mockableSignals(node);
  if (!possible) return [];
  if (mock.signal === undefined) {
    if (node.step.signals.open || possible.includes("default")) return [];
    const [value = ""] = possible;
    const addition = { title: `Add "signal: ${value}"`, path: [], keys: ["signal"], value };
    const message = `This mock needs a "signal": one of ${quoteAll(possible)}.`;
    return [{ code: "missing-key", path: [], message, addition }];
  }
  const signal = String(mock.signal);
  if (possible.includes(signal)) return [];
  const advice = `Its signals are ${quoteAll(possible)}; to make it fail, use "error".`;
  return [
    {
      code: "impossible-signal",
      path: ["signal"],
      ...didYouMean(`"${node.id}" never signals "${signal}".`, signal, possible, advice),
    },
  ];
}

function checkAssertionRead({ segments }: PlacedRead, workflow: Workflow): ReadFault | undefined {
  const [first, second] = segments;
  const name = String(first.key);
  if (!Object.hasOwn(ASSERTION_NAMES, name)) {
    const known = Object.keys(ASSERTION_NAMES);
    return {
      code: "unknown-name",
      within: first,
      ...didYouMean(`A test cannot read "${name}".`, name, known, `It can read ${quoteAll(known)}.`),
    };
  }
  const types = nameTypesOf(workflow);
  if (name !== "steps")
    return name === "output" ? undefined : checkFields(types.ofName(name, undefined), segments, 1);
  if (!second) return undefined;
  const node = stepsById(workflow).get(String(second.key));
  if (node) return checkFields(types.ofResult(node), segments, 2);
  return { code: "unknown-step", within: second, ...noSuchStep(workflow, String(second.key)) };
}

/** Checks what the cases say about their workflow. `spec` is absent when it does not fit its schema. */
export function checkAgainstWorkflow(
  spec: TestsSpec | undefined,
  uses: readonly Use[],
  workflow: Workflow,
): Finding[] {
  const findings = checkStepReferences(workflow, uses, [], stepsById(workflow));
  for (const read of readsIn(uses)) {
    const fault = checkAssertionRead(read, workflow);
    if (fault) findings.push({ ...fault, path: read.path });
  }
  // A subflow's agents have tools of their own.
  if (!stepsOf(workflow).some(({ step }) => step.uses.some(({ role }) => role === "Workflow")))
    for (const { role, text, path } of uses)
      if (role === "tool-name" && path[path[1] === "cases" ? 3 : 2] === "expected")
        findings.push(...checkToolName(text, path, workflow));
  const mocking = [
    ...(spec?.cases ?? []).map(({ mocks }, index) => ({ mocks, at: ["cases", index] })),
    { mocks: spec?.cases_from?.mocks, at: ["cases_from"] },
  ];
  for (const { mocks = {}, at } of mocking) {
    for (const [id, written] of Object.entries(mocks)) {
      const node = stepsById(workflow).get(id);
      for (const [visit, mock] of asList(node && written).entries()) {
        const path = ["spec", ...at, "mocks", id, ...(Array.isArray(written) ? [visit] : [])];
        findings.push(...checkMock(mock, node as Node).map((finding) => under(path, finding)));
      }
    }
  }
  return findings;
}
