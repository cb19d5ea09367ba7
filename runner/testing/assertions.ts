import type { Expected, ExpectedCall } from "../../language/documents/tests.ts";
import { asList, isObject, type Json, own, toText, valueAt } from "../../language/json.ts";
import { containsText, equalsText } from "../../language/templates/condition.ts";
import { asNumber } from "../../language/templates/operators.ts";
import { regexFinds } from "../../language/templates/regex.ts";
import { conditionHolds, type Names } from "../../language/templates/render.ts";
import type { Path } from "../../language/yaml/tree.ts";
import type { Question } from "../../protocol/events.ts";
import type { RunState, VisitState } from "../../protocol/run-state.ts";
import { formatError } from "../../protocol/trace-text.ts";

export interface Unmet {
  /** Below `expected`. */
  path: Path;
  code?: string;
  message: string;
  expected: Json;
  actual: Json;
}

export interface Observed {
  /** The last turn's. */
  state: RunState;
  /** Those of every turn, in the order that they started. */
  visits: VisitState[];
  milliseconds: number;
}

type Assertion<Key extends keyof Expected> = (
  wanted: NonNullable<Expected[Key]>,
  observed: Observed,
) => (Omit<Unmet, "path"> & { index?: number })[];

/** Checks one value or each of a list, remembering which. */
function each<Item>(
  wanted: Item | Item[],
  check: (item: Item) => Omit<Unmet, "path"> | undefined,
): (Omit<Unmet, "path"> & { index?: number })[] {
  return asList(wanted).flatMap((item, index) => {
    const unmet = check(item);
    return unmet ? { ...unmet, index: Array.isArray(wanted) ? index : undefined } : [];
  });
}

function textsIn(value: Json): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** A structure is searched as JSON and text by text, since JSON escapes quotes and line breaks. */
function holds(output: Json, phrase: string): boolean {
  return (
    containsText(toText(output), phrase) ||
    (typeof output === "object" && textsIn(output).some((text) => containsText(text, phrase)))
  );
}

function isEqual(wanted: Json, actual: Json | undefined): boolean {
  if (Array.isArray(wanted))
    return (
      Array.isArray(actual) &&
      wanted.length === actual.length &&
      wanted.every((item, index) => isEqual(item, actual[index]))
    );
  if (isObject(wanted)) {
    const keys = Object.keys(wanted);
    return (
      isObject(actual) &&
      keys.length === Object.keys(actual).length &&
      keys.every((key) => isEqual(wanted[key] ?? null, own(actual, key)))
    );
  }
  if (wanted === null || actual === null || actual === undefined) return wanted === actual;
  return typeof wanted === "number"
    ? asNumber(actual) === wanted
    : equalsText(toText(wanted), toText(actual));
}

function namesOf({ visits, state: { output, error, started } }: Observed): Names {
  const completed = visits.filter(({ result }) => result !== undefined);
  const steps = Object.fromEntries(completed.map(({ step, result = null }) => [step, result]));
  const failure = error && { step: error.step ?? null, code: error.code, message: error.message };
  const names = { output, previous: output, steps, input: started?.input, error: failure };
  return { get: (name) => own(names, name), step: (id) => own(steps, id) };
}

function pathTaken(visits: VisitState[]): string {
  return visits.map(({ step, status }) => (status === "completed" ? step : `${step} (${status})`)).join(", ");
}

function callsAmong(visits: VisitState[]): VisitState[] {
  return visits.filter(({ args }) => args !== undefined);
}

/** A subflow's tool is named `workflow/tool`, and answers to either. */
function isCallOf({ step }: VisitState, tool: string): boolean {
  return step === tool || step.endsWith(`/${tool}`);
}

function callsMade(visits: VisitState[]): string {
  return (
    callsAmong(visits)
      .map(({ step, args }) => `${step} ${toText(args)}`)
      .join("\n") || "no tool calls"
  );
}

function unmetCall(wanted: ExpectedCall, visits: VisitState[]): Omit<Unmet, "path"> | undefined {
  const { tool, args, times, max_times: most = times ?? Infinity } = wanted;
  const { min_times: least = times ?? Math.min(1, most) } = wanted;
  const { length } = callsAmong(visits).filter(
    (call) =>
      isCallOf(call, tool) &&
      Object.entries(args ?? {}).every(([name, value]) => isEqual(value, valueAt(call.args, [name]))),
  );
  if (length >= least && length <= most) return undefined;
  const bound =
    least === most ? `exactly ${least}` : length < least ? `at least ${least}` : `at most ${most}`;
  const withArgs = args ? ` with ${toText(args)}` : "";
  return {
    message: `"${tool}" was called ${length === 1 ? "once" : `${length} times`}${withArgs}, not ${bound}.`,
    expected: `${bound} of ${tool}${withArgs}`,
    actual: callsMade(visits),
  };
}

/** The keys of `expected` that are about which steps and tools ran. */
export const CALL_ASSERTIONS: readonly string[] = ["must_call", "must_not_call", "tool_calls", "tool_order"];

const EXPECT_WAITING = 'no mock answers this, so mock the whole step, or expect "status: waiting".';

/** How a case gets past each kind of question. */
const WAYS_PAST: Record<Question["kind"], string> = {
  approval: "mock it, as in { signal: approved }.",
  tool: "mock its tools' approvals, as in { approval: approved }.",
  input: EXPECT_WAITING,
  pause: EXPECT_WAITING,
  repeat: EXPECT_WAITING,
};

/** A judge takes time and a model, so it is asked apart from these. */
type Checked = Exclude<keyof Expected, "judge">;

const ASSERTIONS: { [Key in Checked]: Assertion<Key> } = {
  status(wanted, { state }) {
    if (state.status === wanted) return [];
    const [open] = state.pendingApprovals;
    const why = open
      ? ` "${open.step}" asks a person: ${WAYS_PAST[open.kind]}`
      : state.error
        ? ` ${formatError(state.error)}`
        : "";
    return [
      {
        code: state.error?.code,
        message: `The run is ${state.status}, not ${wanted}.${why}`,
        expected: wanted,
        actual: state.status,
      },
    ];
  },
  contains: (wanted, { state: { output } }) =>
    each(wanted, (phrase) =>
      holds(output, String(phrase))
        ? undefined
        : { message: `The output does not contain "${phrase}".`, expected: phrase, actual: output },
    ),
  not_contains: (wanted, { state: { output } }) =>
    each(wanted, (phrase) =>
      holds(output, String(phrase))
        ? {
            message: `The output contains "${phrase}".`,
            expected: `anything without "${phrase}"`,
            actual: output,
          }
        : undefined,
    ),
  equals: (wanted, { state: { output } }) =>
    isEqual(wanted, output)
      ? []
      : [{ message: "The output is not the expected one.", expected: wanted, actual: output }],
  matches: (wanted, { state: { output } }) =>
    regexFinds(`(?i)${wanted}`, toText(output))
      ? []
      : [{ message: `The output does not match /${wanted}/.`, expected: wanted, actual: output }],
  when(wanted, observed) {
    const unmet = (message: string): ReturnType<Assertion<"when">> => [
      { message, expected: wanted, actual: observed.state.output },
    ];
    try {
      return conditionHolds(wanted, namesOf(observed)) ? [] : unmet(`This does not hold: ${wanted}`);
    } catch (error) {
      return unmet(`The condition could not be tested. ${(error as Error).message}`);
    }
  },
  must_call: (wanted, observed) =>
    each(wanted, (id) =>
      namesOf(observed).step(id) === undefined
        ? { message: `"${id}" did not complete.`, expected: id, actual: pathTaken(observed.visits) }
        : undefined,
    ),
  must_not_call: (wanted, { visits }) =>
    each(wanted, (id) =>
      visits.some(({ step }) => step === id)
        ? { message: `"${id}" was started.`, expected: `a path without ${id}`, actual: pathTaken(visits) }
        : undefined,
    ),
  tool_calls: (wanted, { visits }) => each(wanted, (call) => unmetCall(call, visits)),
  tool_order(wanted, { visits }) {
    let found = 0;
    for (const call of callsAmong(visits))
      if (found < wanted.length && isCallOf(call, wanted[found] as string)) found++;
    if (found === wanted.length) return [];
    const after = found === 0 ? "" : ` after "${wanted[found - 1]}"`;
    return [
      {
        message: `"${wanted[found]}" was not called${after}.`,
        expected: wanted.join("\n"),
        actual: callsMade(visits),
      },
    ];
  },
  max_latency_ms: (wanted, { milliseconds }) =>
    milliseconds <= wanted
      ? []
      : [
          {
            message: `The run took ${milliseconds.toFixed(1)} ms.`,
            expected: `at most ${wanted} ms`,
            actual: `${milliseconds.toFixed(1)} ms`,
          },
        ],
};

/** A run that ended the wrong way has no output to speak of, so that is then the only failure. */
export function unmetExpectations(expected: Expected, observed: Observed): Unmet[] {
  const check = (key: Checked, wanted: unknown): Unmet[] =>
    (ASSERTIONS[key] as (wanted: unknown, observed: Observed) => ReturnType<Assertion<"status">>)(
      wanted,
      observed,
    ).map(({ index, ...unmet }) => ({
      ...unmet,
      path: index === undefined ? [key] : [key, index],
    }));
  const { status = "completed", judge: _judge, ...others } = expected;
  const wrongStatus = check("status", status);
  return wrongStatus.length > 0
    ? wrongStatus
    : Object.entries(others).flatMap(([key, wanted]) => check(key as Checked, wanted));
}
