import type { Expected } from "../../language/documents/tests.ts";
import { asList, isObject, type Json, own, toText } from "../../language/json.ts";
import { containsText, equalsText } from "../../language/templates/condition.ts";
import { asNumber } from "../../language/templates/operators.ts";
import { regexFinds } from "../../language/templates/regex.ts";
import { conditionHolds, type Names } from "../../language/templates/render.ts";
import type { Path } from "../../language/yaml/tree.ts";
import type { RunState } from "../../protocol/run-state.ts";
import { formatError } from "../../protocol/trace-text.ts";

export interface Unmet {
  /** Below `expected`. */
  path: Path;
  message: string;
  expected: Json;
  actual: Json;
}

export interface Observed {
  state: RunState;
  milliseconds: number;
}

type Assertion<Key extends keyof Expected> = (
  wanted: NonNullable<Expected[Key]>,
  observed: Observed,
) => (Omit<Unmet, "path"> & { index?: number })[];

/** Checks one value or each of a list, remembering which. */
function each<Item extends Json>(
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

function namesOf({ visits, output, error, started }: RunState): Names {
  const completed = [...visits.values()].filter(({ result }) => result !== undefined);
  const steps = Object.fromEntries(completed.map(({ step, result = null }) => [step, result]));
  const failure = error && { step: error.step ?? null, code: error.code, message: error.message };
  const names = { output, previous: output, steps, input: started?.input, error: failure };
  return { get: (name) => own(names, name), step: (id) => own(steps, id) };
}

function pathTaken({ visits }: RunState): string {
  return Array.from(visits.values(), ({ step, status }) =>
    status === "completed" ? step : `${step} (${status})`,
  ).join(", ");
}

const ASSERTIONS: { [Key in keyof Required<Expected>]: Assertion<Key> } = {
  status(wanted, { state }) {
    if (state.status === wanted) return [];
    const [open] = state.pendingApprovals;
    const why = open
      ? ` "${open.step}" asks a person: mock it, as in { signal: approved }.`
      : state.error
        ? ` ${formatError(state.error)}`
        : "";
    return [
      { message: `The run is ${state.status}, not ${wanted}.${why}`, expected: wanted, actual: state.status },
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
  when(wanted, { state }) {
    const unmet = (message: string): ReturnType<Assertion<"when">> => [
      { message, expected: wanted, actual: state.output },
    ];
    try {
      return conditionHolds(wanted, namesOf(state)) ? [] : unmet(`This does not hold: ${wanted}`);
    } catch (error) {
      return unmet(`The condition could not be tested. ${(error as Error).message}`);
    }
  },
  must_call: (wanted, { state }) =>
    each(wanted, (id) =>
      namesOf(state).step(id) === undefined
        ? { message: `"${id}" did not complete.`, expected: id, actual: pathTaken(state) }
        : undefined,
    ),
  must_not_call: (wanted, { state }) =>
    each(wanted, (id) =>
      [...state.visits.values()].some(({ step }) => step === id)
        ? { message: `"${id}" was started.`, expected: `a path without ${id}`, actual: pathTaken(state) }
        : undefined,
    ),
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
  const check = (key: keyof Expected, wanted: unknown): Unmet[] =>
    (ASSERTIONS[key] as (wanted: unknown, observed: Observed) => ReturnType<Assertion<"status">>)(
      wanted,
      observed,
    ).map(({ index, ...unmet }) => ({
      ...unmet,
      path: index === undefined ? [key] : [key, index],
    }));
  const { status = "completed", ...others } = expected;
  const wrongStatus = check("status", status);
  return wrongStatus.length > 0
    ? wrongStatus
    : Object.entries(others).flatMap(([key, wanted]) => check(key as keyof Expected, wanted));
}
