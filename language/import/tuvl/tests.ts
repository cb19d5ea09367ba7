/** Tests: v2's `kind: Test`, and the earlier ones that have no envelope. */
import { parse } from "node:path";
import type { Mock } from "../../documents/tests.ts";
import { isObject, type Json, type JsonObject } from "../../json.ts";
import { freeName } from "../../suggest.ts";
import type { Field } from "../field.ts";
import { objectOr } from "./agents.ts";
import type { TuvlDocument } from "./catalog.ts";
import { literal, MARKED_READ } from "./expression.ts";
import type { Flow } from "./flow.ts";
import { modelNamed, unlessEmpty } from "./resources.ts";

function mocksFor(
  flow: Flow,
  place: Field,
  id: string,
  outputs: JsonObject,
  signal = "default",
): Record<string, Mock> {
  const mocker = flow.mockers.get(id);
  if (!mocker)
    flow.translation.note(
      "todo",
      place,
      `Mocks reach only the workflow's own steps, so \`${id}\` runs for real.`,
    );
  return mocker?.(outputs, signal) ?? {};
}

function judgeOf(flow: Flow, models: Field[], criteria: string[], minScore?: number): object | undefined {
  const [model, other] = new Set(models.flatMap((field) => modelNamed(field, flow.translation) ?? []));
  if (other && models[0])
    flow.translation.note("changed", models[0], "A case has one judge, so the first judges every criterion.");
  return criteria.length > 0 ? { model, criteria, min_score: minScore } : undefined;
}

function earlierCase(flow: Flow, spec: Field): object {
  const people = flow.steps.filter(({ kind }) => kind === "HumanInTheLoop");
  // tuvl's tests pass over a human step that has no stub.
  const mocks = people.map(({ id }) => mocksFor(flow, spec, id, {}));
  const stubs = spec
    .at("stubs")
    .items()
    .map((stub) => {
      const { _signal: signal, ...outputs } = objectOr(stub.at("mock_output").take());
      return mocksFor(
        flow,
        stub,
        stub.at("step_id").text() ?? "",
        outputs,
        typeof signal === "string" ? signal : undefined,
      );
    });
  const evaluations = spec.at("evaluations").items();
  const ids = evaluations.map((evaluation) => evaluation.at("step_id").text() ?? "");
  const criteria = evaluations.flatMap((evaluation, index) => {
    const kind = flow.steps.find(({ id }) => id === ids[index])?.kind;
    const instruction = evaluation.at("instruction").text()?.trim() ?? [];
    // An inner script's values are not in the output, where a model's reply mostly is.
    if (kind === "Functional") {
      flow.translation.note(
        "todo",
        evaluation,
        `A judge sees only the output, so the case just expects \`${ids[index]}\` to run. Test its values with \`when\`.`,
      );
      return [];
    }
    if (kind !== "Response")
      flow.translation.note(
        "changed",
        evaluation,
        `The judge sees the run's output, not the context at \`${ids[index]}\`.`,
      );
    return instruction;
  });
  const judge = judgeOf(
    flow,
    evaluations.map((evaluation) => evaluation.at("judge_model")),
    criteria,
  );
  return {
    mocks: unlessEmpty(Object.assign({}, ...mocks, ...stubs) as object),
    expected: ids.length > 0 ? { must_call: [...new Set(ids)], judge } : { status: "completed" },
  };
}

/** The conditions under which the value at `path` holds all that `wanted` has. */
function matching(path: string, wanted: Json): string[] {
  if (Array.isArray(wanted))
    return [
      `(${path} | size) == ${wanted.length}`,
      ...wanted.flatMap((item, index) => matching(`${path}[${index}]`, item)),
    ];
  if (!isObject(wanted)) return [`${path} == ${literal(wanted)}`];
  return Object.entries(wanted).flatMap(([key, inner]) =>
    matching(/^[a-z_]\w*$/i.test(key) ? `${path}.${key}` : `${path}[${JSON.stringify(key)}]`, inner),
  );
}

/** A test reads the output and the steps' results, and no other names. */
function assertionOf(flow: Flow, assertion: Field): string {
  const liquid = flow.expressions
    .expression(assertion)
    .replaceAll(/[\uE002\uE003]/g, "")
    .replaceAll(MARKED_READ, (_all, path: string) => {
      const [key = ""] = path.split(/[.[]/);
      if (key === "output") return `(${path.replace(/^output\.body\b/, "output")} | optional)`;
      const places = flow.steps.flatMap((step) => {
        const field = Object.entries(step.output_map ?? {}).find(([, name]) => name === key)?.[0];
        return flow.keys.get(step) === key ? `steps.${step.id}` : field ? `steps.${step.id}.${field}` : [];
      });
      return `(${(places.length > 0 ? places.reverse() : [`input.${key}`]).map((place) => place + path.slice(key.length)).join(" | default: ")} | optional)`;
    });
  return `(${liquid})`;
}

function v2Case(flow: Flow, spec: Field): object {
  const { translation, catalog } = flow;
  const expect = spec.at("expect");
  const mocks = spec
    .at("mocks")
    .entries()
    .map((mock) =>
      mocksFor(flow, mock, mock.key, objectOr(mock.at("outputs").take()), mock.at("signal").text()),
    );
  const end = flow.ends.get(expect.at("end").text() ?? "");
  const isWaiting = expect.at("wait").take() !== undefined;
  const path = expect.at("path").texts();
  const passed = [...path, ...expect.at("path_includes").texts()].filter(
    (id) => !isWaiting || flow.steps.find((step) => step.id === id)?.kind !== "HumanInTheLoop",
  );
  const isRouted = (id: string): boolean =>
    flow.steps.some((step) => step.id === id && step.routes && !flow.branches.has(id));
  const avoided =
    path.length > 0 && !isWaiting
      ? [...flow.mockers.keys()].filter((id) => isRouted(id) && !path.includes(id))
      : [];
  const merged = Object.assign({}, ...mocks) as Record<string, Mock>;
  const when = [
    ...(expect.at("output", "body").exists
      ? matching("output", expect.at("output", "body").take() ?? null)
      : []),
    ...expect
      .at("assertions")
      .items()
      .map((assertion) => assertionOf(flow, assertion)),
    ...expect
      .at("decisions")
      .entries()
      .flatMap((decision) => {
        const [route, source] = [decision.at("route").text(), decision.at("source").text()];
        const cases = flow.steps.find(({ id }) => id === decision.key)?.cases as
          | { then: string }[]
          | undefined;
        const ruled = cases?.[Number(/^rule#(\d+)$/.exec(source ?? "")?.[1]) - 1]?.then;
        const asked = flow.steps.find(
          ({ id }) => id === `${decision.key}_model_choice` || id === `${decision.key}_choice`,
        );
        const tests =
          route === undefined || ruled
            ? []
            : [`(${asked ? `steps.${asked.id} | default: ` : ""}steps.${decision.key}) == ${literal(route)}`];
        return [
          ...tests,
          ...(ruled
            ? [`steps.${decision.key} == ${literal(route ?? ruled)}`]
            : source === "model" && asked
              ? [`steps.${asked.id} != nil`]
              : []),
        ];
      }),
  ];
  const judges = expect
    .at("judge")
    .items()
    .flatMap((entry) => catalog.artifact(entry.at("judge"))?.spec ?? []);
  for (const field of [spec.at("given"), spec.at("replay")].filter((one) => one.take() !== undefined))
    translation.note(
      "todo",
      field,
      `\`${field.key}\` has no counterpart: a case starts with nothing. Mock the steps that depend on it.`,
    );
  const status = expect.at("output", "status").number();
  return {
    mocks: unlessEmpty(merged),
    expected: {
      status: isWaiting
        ? "waiting"
        : (end?.status ?? (status !== undefined && status >= 400 ? "failed" : "completed")),
      // A step that is made to fail does not count as called.
      must_call: unlessEmpty([
        ...passed.filter((id) => !merged[id]?.error),
        ...(end && !end.status ? [end.id] : []),
      ]),
      must_not_call: unlessEmpty(avoided),
      when: when.join(" and ") || undefined,
      judge: judgeOf(
        flow,
        judges.map((judge) => judge.at("model")),
        judges.flatMap((judge) => judge.at("rubric").text() ?? []),
        judges[0]?.at("min_score").number(),
      ),
    },
  };
}

export function isTest({ kind, spec }: TuvlDocument): boolean {
  return kind === "Test" || (kind === "" && spec.at("workflow").exists && spec.at("evaluations").exists);
}

export function testsOf(flow: Flow, tests: TuvlDocument[]): object {
  const ids = new Set<string>();
  const cases = tests.map(({ kind, name, root, spec }) => {
    const id = freeName(name || parse(root.file).name, ids);
    ids.add(id);
    const description = root.at("metadata", "description").text();
    return {
      id,
      description,
      input: spec.at("input").take(),
      ...(kind === "Test" ? v2Case(flow, spec) : earlierCase(flow, spec)),
    };
  });
  return { kind: "Tests", metadata: { name: flow.name }, spec: { workflow: flow.name, cases } };
}
