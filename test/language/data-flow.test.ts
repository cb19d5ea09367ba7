import assert from "node:assert/strict";
import * as fc from "fast-check";
import { checkWorkflow } from "../../language/checks/workflow.ts";
import { compileWorkflow, type Workflow } from "../../language/graph/workflow.ts";
import { Scheduler, scopesFor, type Visit } from "../../runner/engine/scheduler.ts";
import { runs } from "./broken-text.ts";

const MOST_VISITS = 3;

/** Small graphs, mostly leading forward, in which every step reads every step's result. */
const specs = fc.integer({ min: 3, max: 7 }).chain((size) => {
  const ids = Array.from({ length: size }, (_, index) => `s${index}`);
  const text = ids.map((id) => `{{ steps.${id} }}`).join(" ");
  const stepOf = (id: string, index: number) => {
    const target = fc.oneof(
      { arbitrary: fc.constantFrom(...ids.slice(index + 1), "END"), weight: 8 },
      { arbitrary: fc.constantFrom(...ids), weight: 1 },
    );
    const route = fc.oneof(target, target, fc.uniqueArray(target, { minLength: 1, maxLength: 3 }));
    const works = {
      id: fc.constant(id),
      agent: fc.constant({ prompt: text }),
      output_key: fc.constantFrom("shared", `${id}_own`, `${id}_own`),
    };
    const chooses = { ...works, agent: fc.constant({ prompt: text, output: { format: "signal" } }) };
    return fc.oneof(
      { weight: 4, arbitrary: fc.record({ ...works, routes: fc.record({ default: route }) }) },
      { weight: 1, arbitrary: fc.record({ ...works, routes: fc.record({ default: route, error: route }) }) },
      { weight: 3, arbitrary: fc.record({ ...chooses, routes: fc.record({ yes: route, no: route }) }) },
      {
        weight: 1,
        arbitrary: fc.record({
          ...works,
          max_visits: fc.constant(1),
          routes: fc.record({ default: route, exhausted: route }),
        }),
      },
      { weight: index === 0 ? 0 : 2, arbitrary: fc.constant({ id, kind: "Response", response: text }) },
    );
  };
  return fc.record({ steps: fc.tuple(...ids.map(stepOf)) });
});

interface Observed {
  /** By `reader writer`: whether the result was set, in each visit of any run. */
  reads: Map<string, Set<boolean>>;
  /** The Responses that some run reached beside another. */
  rivalResponses: Set<string>;
  /** The writers of `shared` that ran in a run with another, neither having seen the other's result. */
  rivalWriters: Set<string>;
  /** False if the runs were too many, or a route is never taken, such as `exhausted` outside a loop. */
  isComplete: boolean;
}

/** Drives the runner's scheduler through every choice of signals, for a few rounds of each loop. */
function observe(workflow: Workflow): Observed {
  const observed: Observed = {
    reads: new Map(),
    rivalResponses: new Set(),
    rivalWriters: new Set(),
    isComplete: true,
  };
  const scopes = scopesFor(workflow);
  const sees = (visit: Visit, id: string) => scopes.get(visit.scope, `steps.${id}`) !== undefined;
  const untaken = new Set(workflow.plan.order.flatMap(({ routes }) => [...routes.values()]));
  const pending: number[][] = [[]];
  for (let count = 0, choices = pending.pop(); choices; choices = pending.pop()) {
    if (count++ > 500) return { ...observed, isComplete: false };
    const scheduler = new Scheduler(workflow.plan, scopes, { previous: "", phase: 0 });
    const visits = scheduler.start().ready;
    for (const [turn, visit] of visits.entries()) {
      const { node, number } = visit;
      if (number > MOST_VISITS) break;
      const isExhausted = node.routes.has("exhausted") && number > 1;
      const signals = [...node.routes.keys()].filter((signal) => (signal === "exhausted") === isExhausted);
      if (turn === choices.length) {
        for (let other = 1; other < signals.length; other++) pending.push([...choices, other]);
        choices.push(0);
      }
      for (const { id } of workflow.nodes) {
        const key = `${node.id} ${id}`;
        observed.reads.set(key, (observed.reads.get(key) ?? new Set<boolean>()).add(sees(visit, id)));
      }
      for (const earlier of visits.slice(0, turn).filter((other) => other.node !== node)) {
        const both = [node, earlier.node];
        if (both.every(({ step }) => step.kind === "Response"))
          for (const { id } of both) observed.rivalResponses.add(id);
        if (
          both.every(({ step }) => step.value.output_key === "shared") &&
          !visit.arrivals.some(({ route }) => route?.from === earlier.node) &&
          (!sees(visit, earlier.node.id) || visit.rounds.length > 0)
        )
          for (const { id } of both) observed.rivalWriters.add(id);
      }
      const signal = signals[choices[turn] ?? 0] ?? "default";
      untaken.delete(node.routes.get(signal));
      visits.push(
        ...scheduler.finish(visit, signal === "error" ? { signal, error: {} } : { signal, result: "" }).ready,
      );
    }
  }
  return { ...observed, isComplete: untaken.size === 0 };
}

function forEachWorkflow(
  check: (workflow: Workflow, found: ReturnType<typeof checkWorkflow>, observed: Observed) => void,
) {
  return fc.assert(
    fc.property(specs, (spec) => {
      const workflow = compileWorkflow(JSON.parse(JSON.stringify(spec)));
      const findings = checkWorkflow(workflow, []);
      if (findings.some(({ code }) => code === "mixed-loop-route" || code === "endless-loop")) return;
      const observed = observe(workflow);
      if (observed.isComplete) check(workflow, findings, observed);
    }),
    runs(1000),
  );
}

function describeGraph({ nodes }: Workflow): string {
  return nodes
    .map(
      ({ id, step: { value } }) =>
        `${id} ${value.output_key === "shared" ? "shared " : ""}${JSON.stringify(value.routes ?? "Response")}`,
    )
    .join("\n");
}

describe("the checks, against every run of small random graphs", () => {
  it("report a read only if it can fail, and miss few that can", async () => {
    const unsafe = { all: 0, missed: 0 };
    await forEachWorkflow((workflow, findings, { reads }) => {
      const reported = new Map(
        findings.flatMap(({ code, path, within }) =>
          within && "key" in within ? [[`s${path[2]} ${String(within.key)}`, code]] : [],
        ),
      );
      for (const [read, seen] of reads) {
        const truth = !seen.has(true) ? "name-not-visible" : seen.has(false) ? "maybe-unset" : undefined;
        const said = reported.get(read);
        assert.ok(
          said === undefined || said === truth || (said === "maybe-unset" && truth),
          `${read} is ${truth}, not ${said}, in\n${describeGraph(workflow)}`,
        );
        if (truth !== "maybe-unset") continue;
        unsafe.all++;
        if (said === undefined) unsafe.missed++;
      }
    });
    assert.ok(unsafe.all > 100 && unsafe.missed < unsafe.all / 20, JSON.stringify(unsafe));
  });

  for (const [code, rivals] of [
    ["two-responses", "rivalResponses"],
    ["parallel-writers", "rivalWriters"],
  ] as const) {
    it(`report ${code} only if a run shows it`, () =>
      forEachWorkflow((workflow, findings, observed) => {
        const reported = findings.filter((finding) => finding.code === code).map(({ path }) => `s${path[2]}`);
        for (const id of reported)
          assert.ok(observed[rivals].has(id), `${id} in\n${describeGraph(workflow)}`);
        if (code === "two-responses" && workflow.plan.loops.length === 0)
          assert.equal(reported.length > 0, observed[rivals].size > 0, describeGraph(workflow));
      }));
  }
});
