import assert from "node:assert/strict";
import * as fc from "fast-check";
import { compileWorkflow } from "../../language/graph/workflow.ts";
import { Scheduler, scopesFor } from "../../runner/engine/scheduler.ts";
import { runNaively } from "./naive-scheduler.ts";

const SIGNALS = ["a", "b", "error"];

const graphs = fc.integer({ min: 2, max: 9 }).chain((size) => {
  const id = fc.nat(size - 1).map((index) => `s${index}`);
  const list = (item) => fc.uniqueArray(item, { minLength: 1, maxLength: 3 });
  const route = list(fc.oneof({ arbitrary: id, weight: 4 }, { arbitrary: fc.constant("END"), weight: 1 }));
  // Most routes are turned forward, or nearly every graph would be one big loop.
  const step = fc.record({
    routes: fc.tuple(route, route, route),
    goesBack: fc.nat(2),
    shares: fc.boolean(),
    signals: fc.array(fc.constantFrom(...SIGNALS), { minLength: 1, maxLength: 3 }),
  });
  return fc
    .record({ start: list(id), steps: fc.array(step, { minLength: size, maxLength: size }) })
    .map(({ start, steps }) => ({
      start,
      script: Object.fromEntries(steps.map(({ signals }, index) => [`s${index}`, signals])),
      steps: steps.map(({ routes, goesBack, shares }, index) => {
        const forward = (to) =>
          to === "END" || goesBack === 0 || Number(to.slice(1)) > index
            ? to
            : index + 1 < size
              ? `s${index + 1}`
              : "END";
        const written = Object.fromEntries(
          SIGNALS.map((signal, at) => [signal, [...new Set(routes[at].map(forward))]]),
        );
        return {
          id: `s${index}`,
          kind: "Agent",
          agent: { output: { format: "signal" } },
          ...(shares && { output_key: "shared" }),
          routes: { ...written, stop: ["END"] },
        };
      }),
    }));
});

/** Each step follows its script, and then stops, so that every loop ends. */
const outcomesOf =
  ({ script }) =>
  (id, number) =>
    script[id][number - 1] ?? "stop";

function runShuffled(graph, picks) {
  const workflow = compileWorkflow({ start: graph.start, steps: graph.steps });
  const scopes = scopesFor(workflow);
  const scheduler = new Scheduler(workflow.plan, scopes, { previous: "input", phase: 0 });
  const [open, visits, skipped, keys] = [[], [], [], new Set()];
  const take = (progress) => {
    open.push(...progress.ready);
    skipped.push(...progress.skipped.map(({ id }) => id));
  };
  take(scheduler.start());
  while (open.length > 0) {
    const [visit] = open.splice(picks[visits.length % picks.length] % open.length, 1);
    const { node, number, previous, scope, key } = visit;
    assert.ok(!keys.has(key), `${key} ran twice`);
    keys.add(key);
    const names = [...graph.steps.map(({ id }) => `steps.${id}`), "shared", "error"];
    visits.push({
      id: node.id,
      number,
      key,
      previous,
      names: Object.fromEntries(names.map((name) => [name, scopes.get(scope, name)])),
    });
    const signal = outcomesOf(graph)(node.id, number);
    const value = `${node.id}#${number}`;
    take(scheduler.finish(visit, signal === "error" ? { signal, error: value } : { signal, result: value }));
  }
  return { visits: visits.sort(byVisit), skipped: skipped.sort(), output: scheduler.output };
}

function byVisit(one, other) {
  return one.id.localeCompare(other.id) || one.number - other.number;
}

/** The value must come from a write on the way that no other write on the way came after. */
function assertLatest(value, writes) {
  const latest = writes
    .filter((write) => !writes.some(({ seen }) => seen.includes(write)))
    .map(({ id, number }) => `${id}#${number}`);
  assert.ok(
    writes.length === 0 ? value === undefined : latest.includes(value),
    `${value} is not among ${latest.join(", ")}`,
  );
}

describe("the scheduler", () => {
  const picks = fc.array(fc.nat(20), { minLength: 5, maxLength: 20 });

  it("agrees with a naive reference on random graphs, in any order of completion", async () => {
    const seen = { loops: 0, innerLoops: 0, meetings: 0, failures: 0 };
    await fc.assert(
      fc.property(graphs, picks, picks, (graph, firstOrder, secondOrder) => {
        const actual = runShuffled(graph, firstOrder);
        assert.deepEqual(runShuffled(graph, secondOrder), actual);

        const expected = runNaively(graph, outcomesOf(graph));
        expected.visits.sort(byVisit);
        const brief = ({ id, number, previous }) => ({ id, number, previous });
        assert.deepEqual(actual.visits.map(brief), expected.visits.map(brief));
        assert.deepEqual(actual.skipped, expected.skipped.sort());
        assert.equal(actual.output, expected.output);
        for (const [index, { names }] of actual.visits.entries()) {
          const writes = expected.visits[index].seen;
          const results = writes.filter(({ failed }) => !failed);
          for (const { id } of graph.steps) {
            const numbers = results.filter((write) => write.id === id).map(({ number }) => number);
            assert.equal(
              names[`steps.${id}`],
              numbers.length > 0 ? `${id}#${Math.max(...numbers)}` : undefined,
            );
          }
          assertLatest(
            names.shared,
            results.filter((write) => graph.steps.find(({ id }) => id === write.id).output_key),
          );
          assertLatest(
            names.error,
            writes.filter(({ failed }) => failed),
          );
        }

        seen.loops += Number(actual.visits.some(({ number }) => number > 1));
        seen.innerLoops += Number(actual.visits.some(({ key }) => /@\d+\.[2-9]/.test(key)));
        seen.meetings += Number(actual.visits.some(({ previous }) => previous.includes("\n")));
        seen.failures += Number(actual.visits.some(({ names }) => names.error));
      }),
      { seed: 1, numRuns: Number(process.env.PROPERTY_RUNS ?? 1500) },
    );
    for (const [feature, count] of Object.entries(seen))
      assert.ok(count > 50, `only ${count} graphs had ${feature}`);
  });
});
